// A search's filters. Providers heed them in part or not at all, so all results are checked here.

import { UserError } from "atomic-agent/plugin";
import type { SearchInput } from "../parameters.ts";

const DEFAULT_RESULTS = 5;
const MAX_RESULTS = 20;
const AROUND_DOMAIN = /^-?(https?:\/\/)?(\*?\.)?|\/\*?$/g;
const HOST_NAME = /^[\w-]+(\.[\w-]+)*$/;
const DAY_MS = 86_400_000;
const DAYS_IN = { day: 1, week: 7, month: 31, year: 366 };

export interface SearchRequest {
  query: string;
  count: number;
  recency: SearchInput["recencyFilter"];
  /** The same, as the earliest time in ISO form. */
  since: string | undefined;
  /** Domains, each perhaps with a path. */
  include: string[];
  exclude: string[];
}

export interface Hit extends Partial<Record<"title" | "date" | "snippet", string | null>> {
  url: string;
  /** Where `url` is only a redirect: the page's host, or "" if that is unknown. */
  site?: string;
}

export interface SearchResults {
  /** Prose from a provider that answers as well as lists. */
  answer?: string;
  hits: Hit[];
  /** The provider has filtered by date itself. */
  isRecent?: true;
}

export function requestOf(query: string, input: SearchInput): SearchRequest {
  const { numResults = DEFAULT_RESULTS, recencyFilter: recency, domainFilter = [] } = input;
  const domains = (isExcluded: boolean): string[] =>
    domainFilter
      .map((item) => item.trim().toLowerCase())
      .flatMap((item) => (item.startsWith("-") === isExcluded && item.replace(AROUND_DOMAIN, "")) || []);
  const [include, exclude] = [domains(false), domains(true)];
  const isDomain = (domain: string): boolean => HOST_NAME.test(URL.parse(`https://${domain}`)?.hostname ?? "");
  const invalid = [...include, ...exclude].find((domain) => !isDomain(domain));
  if (invalid) throw new UserError(`"${invalid}" in domainFilter is not a domain. Write one such as example.com.`);
  const since = recency && new Date(Date.now() - DAYS_IN[recency] * DAY_MS).toISOString();
  const count = Math.min(Math.max(numResults, 1), MAX_RESULTS);
  return { query, count, recency, since, include, exclude };
}

/** For a provider with no fields for filters. */
export function queryWithFilters({ query, since, include, exclude }: SearchRequest): string {
  const sites = include.map((domain) => `site:${domain}`).join(" OR ");
  const after = since && `after:${dayOf(since)}`;
  return [query, sites, ...exclude.map((domain) => `-site:${domain}`), after].filter(Boolean).join(" ");
}

export function dayOf(date: Hit["date"]): string | undefined {
  return date?.match(/^\d{4}-\d\d-\d\d/)?.[0];
}

/** Drops what fails a filter, and an answer that drew on it. The notes name each filter that could not be checked. */
export function applyFilters(results: SearchResults, request: SearchRequest): SearchResults & { notes: string[] } {
  const { include, exclude, count } = request;
  const since = results.isRecent ? undefined : dayOf(request.since);
  const passing = results.hits.filter(
    (hit) =>
      !exclude.some((domain) => isUnder(hit, domain)) &&
      (include.length === 0 || include.some((domain) => isUnder(hit, domain) !== false)) &&
      !(since && (dayOf(hit.date) ?? since) < since),
  );
  const answer = passing.length === results.hits.length ? results.answer : undefined;
  const hits = passing.slice(0, count);
  const isUnchecked = (lacks: (hit: Hit) => boolean): boolean => (hits.length > 0 ? hits.some(lacks) : Boolean(answer));
  const notes: string[] = [];
  if ([...include, ...exclude].some((domain) => isUnchecked((hit) => isUnder(hit, domain) === undefined))) {
    notes.push("domainFilter could not be fully applied: the provider does not give the address of every source.");
  }
  if (since && isUnchecked((hit) => !dayOf(hit.date))) {
    notes.push("recencyFilter could not be fully applied: a result with no date may be older.");
  }
  return { answer, hits, notes };
}

/** Undefined if too little is known of the hit's address. */
function isUnder({ url, site }: Hit, domain: string): boolean | undefined {
  const page = URL.parse(site === undefined ? url : `https://${site}`);
  const wanted = new URL(`https://${domain}`);
  if (!page) return undefined;
  const host = page.hostname.replace(/\.$/, "");
  if (!`.www.${host}`.endsWith(`.${wanted.hostname}`)) return false;
  if (wanted.pathname === "/") return true;
  return site === undefined
    ? `${page.pathname}/`.toLowerCase().startsWith(`${wanted.pathname.toLowerCase()}/`)
    : undefined;
}
