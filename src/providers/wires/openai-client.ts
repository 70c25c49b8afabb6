import { OpenAI } from "openai/client";
import type { HeaderMap } from "../request/http.ts";
import type { WireRequest } from "./wire.ts";

/** OpenAI's SDK, sending through the request's link. `baseUrl` may carry a query, as Azure's does. */
export function openAiClient({ link }: WireRequest, baseUrl: string, headers?: HeaderMap): OpenAI {
  const [baseURL, query] = baseUrl.split("?");
  return new OpenAI({
    baseURL,
    defaultQuery: Object.fromEntries(new URLSearchParams(query)),
    // The link sends the real key.
    apiKey: "unused",
    fetch: link.fetcher(headers),
    maxRetries: 0,
    logLevel: "off",
  });
}

export function isOpenAiHost(baseUrl: string): boolean {
  return new URL(baseUrl).hostname.endsWith("api.openai.com");
}

/** What routes a session's requests to one prompt cache. */
export function promptCacheKey({ options, cacheRetention, compat }: WireRequest): string | undefined {
  const wanted = cacheRetention !== "none" && compat.promptCacheKeyMode !== "disabled";
  return wanted ? options.sessionId?.slice(0, 64) : undefined;
}
