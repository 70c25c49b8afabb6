// The player's side of the relay: start a run, see its request, send a reply.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { until } from "../../test/support/workspace.ts";
import { parseRunName, readResult, runFile } from "./store.ts";
import { findTask } from "./tasks.ts";

/** A player's own shell may cut longer output. */
const PAGE_CHARS = 28_000;

function send(name: string, reply?: string): Promise<Response | undefined> {
  const unix = runFile(parseRunName(name), "relay.sock");
  const options = { unix, method: reply === undefined ? "GET" : "POST", body: reply, timeout: false };
  return fetch("http://localhost/", options).catch(() => undefined);
}

async function pageOf(name: string, response: Response | undefined, page: number): Promise<string> {
  if (!response) {
    if (await readResult(parseRunName(name))) return "The run has ended.";
    throw new Error(`${name} is not running; start it`);
  }
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  const end = page * PAGE_CHARS;
  const more = end < text.length ? `\n[relay: the request goes on. Before you reply: show ${name} ${page + 1}]` : "";
  return text.slice(end - PAGE_CHARS, end) + more;
}

export async function show(name: string, page = 1): Promise<string> {
  return pageOf(name, await send(name), page);
}

export async function reply(name: string, source: string): Promise<string> {
  return pageOf(name, await send(name, source), 1);
}

export async function start(name: string): Promise<string> {
  const run = parseRunName(name);
  findTask(run.task);
  if (await readResult(run)) throw new Error(`${name} has been played; name another round`);
  if ((await send(name))?.ok) throw new Error(`${name} is running; \`show\` prints its request`);
  const socket = runFile(run, "relay.sock");
  mkdirSync(dirname(socket), { recursive: true });
  rmSync(socket, { force: true });
  const server = join(import.meta.dir, "relay-server.ts");
  spawn(process.execPath, [server, name], { detached: true, stdio: "ignore" }).unref();
  await until("the relay to start", () => existsSync(socket), 60_000);
  return show(name);
}
