// Tools, resources and prompts from MCP servers. With none configured, only this file runs.

import { existsSync } from "node:fs";
import type { Contributions, ExtensionAPI, ExtensionContext } from "atomic-agent/plugin";
import { configFiles } from "./config/locations.ts";
import { ServerPool } from "./pool.ts";
import type { Configure } from "./session/mcp-session.ts";

export const contributes: Contributions = {
  projectFiles: [".atomic/mcp.json", ".mcp.json"],
  subcommands: {
    mcp: {
      usage: "<verb>",
      summary: "Add, list or log in to MCP servers",
      verbs: ["add", "remove", "list", "login", "logout"],
      run: async (args, ctx) => (await import("./cli/run.ts")).run(args, ctx),
    },
  },
};

export default function mcp(pi: ExtensionAPI): void {
  const pool = pi.shared(ServerPool, () => new ServerPool());
  let session: Promise<Configure> | undefined;
  const start = (ctx: ExtensionContext): Promise<Configure> => {
    session ??= import("./session/mcp-session.ts").then(({ startSession }) => startSession(pi, ctx, pool));
    return session;
  };
  const hasServers = (): boolean =>
    pi.child ? pool.servers.length > 0 : pi.getMcpServers().length > 0 || configFiles(pi).some(existsSync);

  pi.on("session_start", async (_event, ctx) => {
    if (hasServers()) await start(ctx);
  });
  if (pi.child) return;

  pi.on("doctor", async ({ report }) => {
    const files = configFiles(pi).filter((file) => existsSync(file));
    if (files.length > 0) report("MCP", (await import("./config/load.ts")).checkFiles(files));
  });
  pi.on("mcp_servers_change", (_event, ctx) => start(ctx).then((configure) => configure()));
  pi.registerCommand("mcp", {
    description: "Show MCP servers; log in, log out or reconnect",
    async handler(args, ctx) {
      const configure = await start(ctx);
      await configure();
      const text = await (await import("./session/command.ts")).runCommand(args, pool.servers, ctx, pi);
      // It may have saved a setting.
      await configure();
      if (text) ctx.ui.notify(text);
    },
    getArgumentCompletions: async (prefix) => (await import("./session/command.ts")).complete(prefix, pool.servers),
  });
}
