import * as z from "zod";
import { callService } from "../service.ts";
import { earliestDate, type SearchProvider } from "./provider.ts";

const text = z.string().nullish();
const resultSchema = z.object({
  url: z.string(),
  title: text,
  publishedDate: text,
  highlights: z.array(z.string()).nullish(),
  text,
});

export const searchExa: SearchProvider = async (
  { query, count, recency, include, exclude },
  { key, config, signal },
) => {
  const { results } = await callService({
    url: `${config.exaUrl}/search`,
    headers: { "x-api-key": key },
    body: {
      query,
      numResults: count,
      startPublishedDate: recency && earliestDate(recency),
      includeDomains: include.length > 0 ? include : undefined,
      excludeDomains: exclude.length > 0 ? exclude : undefined,
      contents: { highlights: true },
    },
    answer: z.object({ results: z.array(resultSchema) }),
    signal,
  });
  const hits = results.map(({ url, title, publishedDate, highlights, text }) => ({
    url,
    title,
    date: publishedDate,
    snippet: highlights?.join(" … ") || text,
  }));
  return { hits };
};
