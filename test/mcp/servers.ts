import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../support/workspace.ts";

export const EVERYTHING = join(
  import.meta.dir,
  "../../node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);

/** An mcp.json entry for fake-server.ts. */
export function fake(options: object = {}, entry: object = {}) {
  return {
    command: process.execPath,
    args: [join(import.meta.dir, "fake-server.ts"), JSON.stringify(options)],
    ...entry,
  };
}

export function withServers(workspace: Workspace, mcpServers: object): void {
  workspace.config("mcp.json", { mcpServers });
}

export function pidsIn(file: string): number[] {
  return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").map(Number) : [];
}

/** An orphan that nobody has reaped yet is dead too. */
export function isAlive(pid: number): boolean {
  const stat = `/proc/${pid}/stat`;
  try {
    return process.kill(pid, 0) && !(existsSync(stat) && /\) Z/.test(readFileSync(stat, "utf8")));
  } catch {
    return false;
  }
}

/** Answers an RPC session's dialogs with `answer`, and gives those that it saw. */
export function answerDialogs(rpc, answer) {
  const seen = [];
  let next = 0;
  const timer = setInterval(() => {
    for (const request of rpc.records.slice(next)) {
      if (request.type !== "extension_ui_request" || !["select", "input", "confirm", "editor"].includes(request.method))
        continue;
      seen.push(request);
      const response = answer(request);
      if (response) rpc.write(JSON.stringify({ type: "extension_ui_response", id: request.id, ...response }));
    }
    next = rpc.records.length;
  }, 10);
  void rpc.child.exited.then(() => clearInterval(timer));
  return seen;
}

/** Gives the workspace a browser that follows a login page's redirects, as a user who agrees would. */
export function withBrowser(workspace: Workspace): void {
  const script = `#!/bin/sh\nexec "${process.execPath}" -e 'await fetch(process.argv[1])' "$1"\n`;
  workspace.env.BROWSER = workspace.write("../browser", script);
  chmodSync(workspace.env.BROWSER, 0o755);
}
