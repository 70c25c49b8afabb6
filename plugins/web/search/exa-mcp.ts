// Exa without a key, through its public MCP server.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { APP_NAME } from "atomic-agent/internal";
import { UserError, VERSION } from "atomic-agent/plugin";
import { type Hit, queryWithFilters, type SearchRequest, type SearchResults } from "./filters.ts";

const TIMEOUT_MS = 30_000;

export async function searchExaMcp(request: SearchRequest, url: string, signal: AbortSignal): Promise<SearchResults> {
  const client = new Client({ name: APP_NAME, version: VERSION }, { logger: {} });
  const options = { signal, timeout: TIMEOUT_MS };
  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(url)), options);
    const args = { query: queryWithFilters(request), objective: request.query, numResults: request.count };
    const { content, isError } = await client.callTool({ name: "web_search_exa", arguments: args }, options);
    const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n");
    if (isError) throw new UserError(text);
    const hits = text.split(/^(?=Title: )/m).flatMap((record) => parseRecord(record) ?? []);
    // The layout is no promise of Exa's, and a model can read it as it is.
    return hits.length > 0 ? { hits } : { hits, answer: text };
  } finally {
    await client.close();
  }
}

function parseRecord(record: string): Hit | undefined {
  const field = (name: string): string | undefined => new RegExp(`^${name}: (.+)`, "m").exec(record)?.[1]?.trim();
  const url = field("URL");
  const snippet = /^(?:Text|Highlights):(.*)/ms.exec(record)?.[1]?.replace(/\n---\s*$/, "");
  return url ? { url, title: field("Title"), date: field("Published(?: Date)?"), snippet } : undefined;
}
