import * as z from "zod";
import { callService } from "../service.ts";
import type { SearchProvider } from "./provider.ts";

const text = z.string().nullish();

export const searchPerplexity: SearchProvider = async (request, { key, config, signal }) => {
  const { query, count, recency, include, exclude } = request;
  // It takes a list to allow or a list to deny, and never both.
  const domains = include.length > 0 ? include : exclude.map((domain) => `-${domain}`);
  const { results } = await callService({
    url: `${config.perplexityUrl}/search`,
    headers: { authorization: `Bearer ${key}` },
    body: {
      query,
      max_results: count,
      search_recency_filter: recency,
      search_domain_filter: domains.length > 0 ? domains : undefined,
    },
    answer: z.object({ results: z.array(z.object({ url: z.string(), title: text, date: text, snippet: text })) }),
    signal,
  });
  return { hits: results };
};
