// How servers are shown to the user, in a session and on the command line.

import { abbreviateHome, plural } from "atomic-agent/internal";
import { sanitize, UserError } from "atomic-agent/plugin";
import type { Exposure } from "./config/entry.ts";
import { exposureOf } from "./exposure.ts";
import type { Server, ServerState } from "./server.ts";

export const NO_SERVERS = "No MCP servers are configured. Add one with: atomic mcp add <name> -- <command>";

export interface ServerReport {
  name: string;
  status: ServerState["status"];
  source: string;
  transport: "stdio" | "http" | "sse";
  exposure: Exposure;
  tools: { name: string; exposure: Exposure }[];
  prompts: string[];
  error?: string | undefined;
}

export function reportOn({ name, state, catalog, definition: { config, source } }: Server): ServerReport {
  return {
    name,
    status: state.status,
    source,
    transport: config.type,
    exposure: config.exposure,
    tools: (catalog?.tools ?? []).map((tool) => ({ name: tool.name, exposure: exposureOf(tool, config) })),
    prompts: (catalog?.prompts ?? []).map((prompt) => prompt.name),
    error: "reason" in state ? state.reason : undefined,
  };
}

export function headline({ name, status, exposure, tools, source }: ServerReport): string {
  const count = tools.length > 0 || status === "connected" ? [plural(tools.length, "tool")] : [];
  return `${name}: ${[status.replace("-", " "), ...count, exposure, abbreviateHome(source)].join(" · ")}`;
}

export function describeInFull(report: ServerReport): string {
  const { tools, prompts, error, exposure } = report;
  const names = tools.map((tool) => (tool.exposure === exposure ? tool.name : `${tool.name} (${tool.exposure})`));
  const details = [
    error,
    names.length > 0 && `tools: ${names.join(", ")}`,
    prompts.length > 0 && `prompts: ${prompts.join(", ")}`,
  ];
  return sanitize([headline(report), ...details].filter(Boolean).join("\n")).replaceAll("\n", "\n  ");
}

export function serverNamed(name: string, servers: readonly Server[]): Server {
  const found = servers.find((server) => server.name === name);
  if (found) return found;
  const known = servers.map((server) => server.name).join(", ");
  throw new UserError(`There is no MCP server "${name}". ${known ? `Use one of: ${known}.` : NO_SERVERS}`);
}
