import { messageOf, UserError } from "atomic-agent/plugin";
import type { WebConfig } from "../config.ts";
import { KEY_VARIABLES, PROVIDERS, type ProviderName } from "../config-file.ts";
import type { SearchInput } from "../parameters.ts";
import { searchExa } from "./exa.ts";
import { searchGemini } from "./gemini.ts";
import { searchPerplexity } from "./perplexity.ts";
import type { Hit, SearchProvider, SearchRequest, SearchResults } from "./provider.ts";

const DEFAULT_RESULTS = 5;
const MAX_RESULTS = 20;
const MAX_SNIPPET_CHARS = 700;
const AROUND_DOMAIN = /^-?(https?:\/\/)?(\*?\.)?|\/$/g;

const SEARCHERS: Record<ProviderName, SearchProvider> = {
  exa: searchExa,
  perplexity: searchPerplexity,
  gemini: searchGemini,
};

export function requestOf(query: string, { numResults, recencyFilter, domainFilter = [] }: SearchInput): SearchRequest {
  const { include = [], exclude = [] } = Object.groupBy(domainFilter, (item) =>
    item.trim().startsWith("-") ? "exclude" : "include",
  );
  const count = Math.min(Math.max(numResults ?? DEFAULT_RESULTS, 1), MAX_RESULTS);
  return { query, count, recency: recencyFilter, include: domainsOf(include), exclude: domainsOf(exclude) };
}

function domainsOf(items: readonly string[]): string[] {
  return items.flatMap((item) => item.trim().toLowerCase().replace(AROUND_DOMAIN, "") || []);
}

/** With `auto`, each provider is tried until one answers. A provider that the user chose is never left for another. */
export async function search(
  request: SearchRequest,
  asked: SearchInput["provider"],
  config: WebConfig,
  signal: AbortSignal,
): Promise<SearchResults> {
  const chosen = asked === undefined || asked === "auto" ? config.provider : asked;
  const failures: string[] = [];
  for (const provider of chosen === "auto" ? PROVIDERS : [chosen]) {
    try {
      const { answer, hits } = await searchWith(provider, request, config, signal);
      // Gemini's links all lead through Google, so they say nothing of the domain.
      const kept = provider === "gemini" ? hits : hits.filter((hit) => isWanted(hit, request));
      return { answer, hits: kept.slice(0, request.count) };
    } catch (error) {
      signal.throwIfAborted();
      failures.push(`${provider}: ${messageOf(error)}`);
    }
  }
  throw new UserError(failures.join("\n"));
}

export function describeResults({ answer, hits }: SearchResults): string {
  const entries = hits.map(({ url, title, date, snippet }, index) => {
    const day = /^\d{4}-\d\d-\d\d/.exec(date ?? "")?.[0];
    const excerpt = snippet?.replace(/\s+/g, " ").trim().slice(0, MAX_SNIPPET_CHARS);
    return [`${index + 1}. ${title || url}${day ? ` (${day})` : ""}`, url, excerpt].filter(Boolean).join("\n");
  });
  return [answer, ...entries].filter(Boolean).join("\n\n") || "No results.";
}

async function searchWith(
  provider: ProviderName,
  request: SearchRequest,
  config: WebConfig,
  signal: AbortSignal,
): Promise<SearchResults> {
  const key = await config.keyFor(provider);
  if (key) return SEARCHERS[provider](request, { key, config, signal });
  if (provider === "exa") return (await import("./exa-mcp.ts")).searchExaMcp(request, config.exaMcpUrl, signal);
  throw new UserError(`it has no key. Set ${KEY_VARIABLES[provider]}, or ${provider}ApiKey in ${config.file}.`);
}

function isWanted({ url }: Hit, { include, exclude }: SearchRequest): boolean {
  const host = `.${URL.parse(url)?.hostname}`;
  const isOn = (domain: string): boolean => host.endsWith(`.${domain.split("/")[0]}`);
  const isUnder = (domain: string): boolean => isOn(domain) && url.toLowerCase().includes(domain);
  return !exclude.some(isUnder) && (include.length === 0 || include.some(isOn));
}
