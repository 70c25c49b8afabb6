// The one reading of a list of tools, for `--tools`, agents' files and tasks alike.

import { GATEWAY_TOOLS } from "./gateway.ts";

export const MCP_PREFIX = "mcp__";

/** Whether an item covers a tool, in any letter case. It is a name, a glob, `mcp` or `mcp:<server>`. */
export function matchesTool(item: string, name: string): boolean {
  const pattern = patternOf(item);
  if (isPlainName(item)) return pattern.toLowerCase() === name.toLowerCase();
  const { matchesGlob } = require("./tool-glob.ts") as typeof import("./tool-glob.ts");
  return matchesGlob(pattern, name);
}

export function isPlainName(item: string): boolean {
  return !/[*?[{]/.test(patternOf(item));
}

export function isMcpItem(item: string): boolean {
  return patternOf(item).toLowerCase().startsWith(MCP_PREFIX);
}

/** The gateway only leads to other tools, so a list that allows an MCP tool allows it too. */
export function impliesGateway(items: readonly string[], name: string): boolean {
  return GATEWAY_TOOLS.includes(name) && items.some(isMcpItem);
}

/** What the names of a server's tools start with. A name in another script would be all underscores, so it has a hash. */
export function mcpNamespace(server: string): string {
  const suffix = /[^ -~]/.test(server) ? `_${Bun.SHA256.hash(server, "hex").slice(0, 8)}` : "";
  return `${MCP_PREFIX}${server.replace(/\W/g, "_")}${suffix}`;
}

function patternOf(item: string): string {
  const server = /^mcp$/i.test(item) ? "*" : /^mcp:(.+)/i.exec(item)?.[1];
  if (server) return `${server.includes("*") ? MCP_PREFIX + server.replace(/[^\w*]/g, "_") : mcpNamespace(server)}__*`;
  if (!item.startsWith(MCP_PREFIX)) return item;
  // Other agents keep a server's punctuation, and write all of its tools as `mcp__server`.
  const name = item.replace(/[-. ]/g, "_");
  return /__.+__|\*/.test(name) ? name : `{${name},${name}__*}`;
}
