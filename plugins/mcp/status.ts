// How servers are shown to the user, in a session and on the command line.

import { abbreviateHome, plural } from "atomic-agent/internal";
import { type JsonObject, sanitize, UserError } from "atomic-agent/plugin";
import { exposureOf } from "./exposure.ts";
import type { Server } from "./server.ts";

export const NO_SERVERS = "No MCP servers are configured. Add one with: atomic mcp add <name> -- <command>";

/** For `atomic mcp list --json`. */
export function reportOn({ name, state, catalog, config, definition }: Server): JsonObject {
  return {
    name,
    status: state.status,
    source: definition.source,
    transport: config.type,
    exposure: config.exposure,
    tools: (catalog?.tools ?? []).map((tool) => ({ name: tool.name, exposure: exposureOf(tool, config) })),
    prompts: (catalog?.prompts ?? []).map((prompt) => prompt.name),
    error: "reason" in state ? state.reason : undefined,
  };
}

export function headline({ name, state: { status }, catalog, config, definition }: Server): string {
  const count = catalog?.tools.length || status === "connected" ? [plural(catalog?.tools.length ?? 0, "tool")] : [];
  return `${name}: ${[status.replace("-", " "), ...count, config.exposure, abbreviateHome(definition.source)].join(" · ")}`;
}

export function describeInFull(server: Server): string {
  const { state, catalog, config } = server;
  const tools = catalog?.tools.map((tool) => `${tool.name} (${exposureOf(tool, config)})`).join(", ");
  const prompts = catalog?.prompts.map(({ name }) => name).join(", ");
  const details = [
    "reason" in state && state.reason,
    tools && `tools: ${tools.replaceAll(` (${config.exposure})`, "")}`,
    prompts && `prompts: ${prompts}`,
  ];
  return sanitize([headline(server), ...details].filter(Boolean).join("\n")).replaceAll("\n", "\n  ");
}

export function serverNamed(name: string, servers: readonly Server[]): Server {
  const found = servers.find((server) => server.name === name);
  if (found) return found;
  const known = servers.map((server) => server.name).join(", ");
  throw new UserError(`There is no MCP server "${name}". ${known ? `Use one of: ${known}.` : NO_SERVERS}`);
}
