import type { SearchInput } from "../parameters.ts";
import type { ServiceAccess } from "../service.ts";

export type Recency = NonNullable<SearchInput["recencyFilter"]>;

const DAY_MS = 86_400_000;
const DAYS_IN: Record<Recency, number> = { day: 1, week: 7, month: 31, year: 366 };

export interface SearchRequest {
  query: string;
  count: number;
  recency: Recency | undefined;
  include: string[];
  exclude: string[];
}

export interface Hit {
  url: string;
  title?: string | null | undefined;
  date?: string | null | undefined;
  snippet?: string | null | undefined;
}

export interface SearchResults {
  /** Prose from a provider that answers as well as lists. */
  answer?: string;
  hits: Hit[];
}

export type SearchProvider = (request: SearchRequest, access: ServiceAccess) => Promise<SearchResults>;

export function earliestDate(recency: Recency): string {
  return new Date(Date.now() - DAYS_IN[recency] * DAY_MS).toISOString();
}

/** For a provider with no fields for filters. It may not heed them. */
export function queryWithFilters({ query, recency, include, exclude }: SearchRequest): string {
  const sites = include.map((domain) => `site:${domain}`).join(" OR ");
  const after = recency && `after:${earliestDate(recency).slice(0, "YYYY-MM-DD".length)}`;
  return [query, sites, ...exclude.map((domain) => `-site:${domain}`), after].filter(Boolean).join(" ");
}
