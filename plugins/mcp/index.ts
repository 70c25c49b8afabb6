// Tools, resources and prompts from MCP servers. With none configured, only this file runs.

import { existsSync } from "node:fs";
import type { Contributions, ExtensionAPI, ExtensionContext } from "atomic-agent/plugin";
import { configFiles } from "./config/locations.ts";
import { ServerPool } from "./pool.ts";
import type { McpSession } from "./session/mcp-session.ts";

export const contributes: Contributions = {
  projectFiles: [".atomic/mcp.json", ".mcp.json"],
  subcommands: {
    mcp: {
      usage: "<verb>",
      summary: "Add, list or log in to MCP servers",
      verbs: ["add", "remove", "list", "login", "logout"],
      run: async (args, ctx) => (await import("./cli.ts")).run(args, ctx),
    },
  },
};

export default function mcp(pi: ExtensionAPI): void {
  const pool = pi.shared(ServerPool, () => new ServerPool());
  let session: Promise<McpSession> | undefined;
  const start = (ctx: ExtensionContext): Promise<McpSession> => {
    session ??= import("./session/mcp-session.ts").then(({ McpSession }) => McpSession.start(pi, ctx, pool));
    return session;
  };
  const hasServers = (): boolean =>
    pi.child ? pool.servers.length > 0 : pi.getMcpServers().length > 0 || configFiles(pi).some(existsSync);

  pi.on("session_start", async (_event, ctx) => {
    if (hasServers()) await start(ctx);
  });
  pi.on("session_shutdown", async () => (await session)?.close());
  if (pi.child) return;

  pi.on("doctor", async ({ report }) => {
    const files = configFiles(pi).filter((file) => existsSync(file));
    if (files.length > 0) report("MCP", (await import("./config/load.ts")).checkFiles(files));
  });
  pi.on("mcp_servers_change", async (_event, ctx) => (await start(ctx)).configure());
  pi.registerCommand("mcp", {
    description: "Show MCP servers; log in, log out or reconnect",
    handler: async (args, ctx) => (await import("./session/command.ts")).runCommand(args, ctx, await start(ctx)),
    getArgumentCompletions: async (prefix) => (await import("./session/command.ts")).complete(prefix, pool),
  });
}
