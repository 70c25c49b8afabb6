import { messageOf, UserError } from "atomic-agent/plugin";
import type { WebConfig } from "../config.ts";
import { KEY_VARIABLES, PROVIDERS, type ProviderName } from "../config-file.ts";
import type { SearchInput } from "../parameters.ts";
import { applyFilters, dayOf, type Hit, requestOf, type SearchResults } from "./filters.ts";
import { SEARCHERS } from "./providers.ts";

const MAX_SNIPPET_CHARS = 700;

/** With `auto`, each provider is tried until one answers. A provider that the user chose is never left for another. */
export async function search(
  query: string,
  input: SearchInput,
  { config, signal }: { config: WebConfig; signal: AbortSignal },
): Promise<{ text: string; links: string[] }> {
  const request = requestOf(query, input);
  const ask = async (provider: ProviderName): Promise<SearchResults> => {
    const key = await config.keyFor(provider);
    if (key) return SEARCHERS[provider](request, { key, config, signal });
    if (provider === "exa") return (await import("./exa-mcp.ts")).searchExaMcp(request, config.exaMcpUrl, signal);
    throw new UserError(`it has no key. Set ${KEY_VARIABLES[provider]}, or ${provider}ApiKey in ${config.file}.`);
  };
  const chosen = input.provider === undefined || input.provider === "auto" ? config.provider : input.provider;
  const failures: string[] = [];
  for (const provider of chosen === "auto" ? PROVIDERS : [chosen]) {
    try {
      const { answer, hits, notes } = applyFilters(await ask(provider), request);
      // An answer already says what its sources' snippets do.
      const entries = hits.map((hit, index) => describeHit(answer ? { ...hit, snippet: null } : hit, index + 1));
      const text = [...notes, answer, ...entries].filter(Boolean).join("\n\n") || "No results.";
      return { text, links: hits.map(({ url }) => url) };
    } catch (error) {
      signal.throwIfAborted();
      failures.push(`${provider}: ${messageOf(error)}`);
    }
  }
  throw new UserError(failures.join("\n"));
}

function describeHit({ url, title, date, snippet }: Hit, rank: number): string {
  const day = dayOf(date);
  const excerpt = snippet?.replace(/\s+/g, " ").trim().slice(0, MAX_SNIPPET_CHARS);
  return [`${rank}. ${title || url}${day ? ` (${day})` : ""}`, url, excerpt].filter(Boolean).join("\n");
}
