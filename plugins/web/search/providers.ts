// The search providers that take a key.

import * as z from "zod";
import { askGemini } from "../gemini.ts";
import { callService, type ServiceAccess } from "../service.ts";
import { queryWithFilters, type SearchRequest, type SearchResults } from "./filters.ts";

const text = z.string().nullish();
const page = z.object({ url: z.string(), title: text });
const exaHit = page
  .extend({ publishedDate: text, highlights: z.array(z.string()).nullish(), text })
  .transform((hit) => ({ ...hit, date: hit.publishedDate, snippet: hit.highlights?.join(" … ") || hit.text }));
const perplexityHit = page.extend({ date: text, snippet: text });

export const SEARCHERS = { exa, perplexity, gemini };

async function exa(request: SearchRequest, { key, config, signal }: ServiceAccess): Promise<SearchResults> {
  const { query, count, since, include, exclude } = request;
  const body = {
    query,
    numResults: count,
    startPublishedDate: since,
    includeDomains: include.length > 0 ? include : undefined,
    excludeDomains: exclude.length > 0 ? exclude : undefined,
    contents: { highlights: true },
  };
  const call = { headers: { "x-api-key": key }, body, signal };
  const { results } = await callService(`${config.exaUrl}/search`, z.object({ results: z.array(exaHit) }), call);
  return { hits: results, isRecent: true };
}

async function perplexity(request: SearchRequest, access: ServiceAccess): Promise<SearchResults> {
  const { query, count, recency, include, exclude } = request;
  // It takes a list to allow or a list to deny, and never both.
  const domains = include.length > 0 ? include : exclude.map((domain) => `-${domain}`);
  const filters = { search_recency_filter: recency, search_domain_filter: domains.length > 0 ? domains : undefined };
  const body = { query, max_results: count, ...filters };
  const call = { headers: { authorization: `Bearer ${access.key}` }, body, signal: access.signal };
  const schema = z.object({ results: z.array(perplexityHit) });
  return { hits: (await callService(`${access.config.perplexityUrl}/search`, schema, call)).results, isRecent: true };
}

async function gemini(request: SearchRequest, access: ServiceAccess): Promise<SearchResults> {
  const question = { text: `Search the web, and report briefly what you find for: ${queryWithFilters(request)}` };
  const { answer, groundingChunks, groundingSupports } = await askGemini(access, [question], [{ googleSearch: {} }]);
  const hits = groundingChunks.flatMap(({ web }, index) => {
    if (!web) return [];
    const passages = groundingSupports.filter(({ groundingChunkIndices }) => groundingChunkIndices.includes(index));
    // Its links lead through Google, and then the title is the page's domain.
    const site = web.uri.includes("/grounding-api-redirect/") ? (/^\S+\.\S+$/.exec(web.title)?.[0] ?? "") : undefined;
    return { url: web.uri, title: web.title, site, snippet: passages.map(({ segment }) => segment?.text).join(" … ") };
  });
  return { answer, hits };
}
