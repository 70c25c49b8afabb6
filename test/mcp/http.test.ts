import { expect, test } from "bun:test";
import { toolResults } from "../support/tool-results.ts";
import { call, Workspace } from "../support/workspace.ts";
import { withServers } from "./servers.ts";

test("a remote server that hangs up or forgets its session fails that one call, which is not repeated", async () => {
  using w = new Workspace();
  const outcomes = [
    () => new Response(": bye\n\n", { headers: { "content-type": "text/event-stream" } }),
    () => new Response("unknown session", { status: 404 }),
  ];
  const handshakes = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.method !== "POST") return new Response("", { status: 405 });
      const { id, method, params } = await request.json();
      const answer = (result) => Response.json({ jsonrpc: "2.0", id, result });
      if (method === "tools/call") return outcomes.shift()?.() ?? answer({ content: [], structuredContent: { ok: 1 } });
      if (method === "tools/list") return answer({ tools: [{ name: "t", inputSchema: { type: "object" } }] });
      if (method !== "initialize") return new Response(null, { status: 202 });
      handshakes.push(request.headers.get("x-team"));
      return answer({
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "s", version: "1" },
      });
    },
  });
  withServers(w, { s: { url: server.url.href, headers: { "X-Team": "${TEAM:-blue}" }, exposure: "direct" } });
  await w.run(
    ["-p", "go"],
    [1, 2, 3].map(() => call("mcp__s__t", {})),
  );
  expect(toolResults(w.model.last)).toEqual([
    expect.stringContaining("disconnected"),
    expect.stringContaining("HTTP 404"),
    '{"ok":1}',
  ]);
  expect(handshakes).toEqual(["blue", "blue"]);
});
