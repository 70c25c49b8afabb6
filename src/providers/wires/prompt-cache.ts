import type { WireRequest } from "./wire.ts";

/** What routes a session's requests to one prompt cache. */
export function promptCacheKey({ options, cacheRetention, compat }: WireRequest): string | undefined {
  const wanted = cacheRetention !== "none" && compat.promptCacheKeyMode !== "disabled";
  return wanted ? options.sessionId?.slice(0, 64) : undefined;
}
