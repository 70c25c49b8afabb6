// The background process of a relayed run. It holds each request until the player replies.
// usage: bun relay-server.ts <round>/<agent>/<task>

import { rmSync } from "node:fs";
import type { Reply } from "../../test/support/scripted-model.ts";
import { describeError } from "./errors.ts";
import { parseReply } from "./reply.ts";
import { play } from "./run.ts";
import { parseRunName, runFile } from "./store.ts";

const ABANDONED_AFTER_MS = 3_000_000;

const run = parseRunName(process.argv[2] ?? "");
const socket = runFile(run, "relay.sock");
let shown = Promise.withResolvers<{ text: string; status?: number }>();
let waiting: ((reply: Reply) => void) | undefined;

function accept(source: string): void {
  if (!waiting) throw new Error("the agent is still working on the last reply");
  waiting(parseReply(source));
  waiting = undefined;
  shown = Promise.withResolvers();
}

function answer(_request: unknown, news: string): Promise<Reply> {
  const { promise, resolve, reject } = Promise.withResolvers<Reply>();
  const timer = setTimeout(() => reject(new Error("the player left")), ABANDONED_AFTER_MS);
  waiting = resolve;
  shown.resolve({ text: news });
  return promise.finally(() => clearTimeout(timer));
}

const server = Bun.serve({
  unix: socket,
  async fetch(http, server) {
    server.timeout(http, 0);
    try {
      if (http.method === "POST") accept(await http.text());
    } catch (error) {
      return new Response(`Nothing was sent: ${describeError(error)}`, { status: 400 });
    }
    const { text, status } = await shown.promise;
    return new Response(text, { status });
  },
});

try {
  await play(run, { id: "player", answer });
  shown.resolve({ text: "The run has ended." });
} catch (error) {
  shown.resolve({ text: describeError(error), status: 500 });
}
// A run that fails at once must stay until `start` has asked why.
await Bun.sleep(1000);
await server.stop(true);
rmSync(socket, { force: true });
process.exit();
