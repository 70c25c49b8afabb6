import type * as acp from "@agentclientprotocol/sdk";
import type { JsonObject } from "../../../platform/json-file.ts";
import { type ExtensionSource, inlineExtension } from "../../../runtime/extensions/source.ts";

/** Hands the editor's MCP servers to whichever extension speaks MCP. */
export function editorMcpServers(servers: readonly acp.McpServer[]): ExtensionSource {
  return inlineExtension("editor", (pi) => {
    for (const server of servers) pi.registerMcpServer(server.name.replace(/[^\w-]/g, "_"), configOf(server));
  });
}

function configOf(server: acp.McpServer): JsonObject {
  return "url" in server
    ? { type: server.type, url: server.url, headers: literals(server.headers) }
    : { command: server.command, args: server.args, env: literals(server.env) };
}

/** The editor's values are final, where those of mcp.json may name a variable or a command. */
function literals(pairs: readonly { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value.replace(/^!|\$/g, "$$$&")]));
}
