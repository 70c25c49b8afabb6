// Servers as they really answer, and data that must arrive whole.

import { expect, test } from "bun:test";
import { toolResults } from "../support/tool-results.ts";
import { call, Workspace } from "../support/workspace.ts";
import { fake, withServers } from "./servers.ts";

const ID = "1234567890123456789";
const inputSchema = {
  type: "object",
  properties: { id: { type: "integer" }, ids: { type: "array", items: { type: "number" } }, key: { type: "string" } },
};
const text = (value: string) => `"content":[{"type":"text","text":${JSON.stringify(value)},"annotations":null}]`;
/** Each result as the server writes it, and as the model should see it. */
const RESULTS = [
  [`{${text("plain")},"structuredContent":null,"isError":null,"_meta":null}`, "plain"],
  [`{"content":null,"structuredContent":{"a":null}}`, '{"a":null}'],
  [`{${text("Found one.")},"structuredContent":{"ids":[${ID}]}}`, `Found one.\n{"ids":["${ID}"]}`],
  [
    `{${text(`{"id": ${ID}, "at": "\\u00e9\\n"}`)},"structuredContent":{"at":"é\\n","id":${ID}}}`,
    `{"id": ${ID}, "at": "\\u00e9\\n"}`,
  ],
  [`{${text("a\nb")},"structuredContent":{"result":"a\\nb"}}`, "a\nb"],
];
const ANSWERS = {
  initialize: [
    '{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"prompts":null},"serverInfo":{"name":"s","version":"1","title":null},"instructions":null}',
  ],
  "tools/list": [JSON.stringify({ tools: [{ name: "t", inputSchema }], nextCursor: null })],
  "tools/call": RESULTS.map(([written]) => written),
};

/** The reply to one request. A call beyond `answers` is echoed. */
function reply(answers, line: string): string {
  const { id, method } = JSON.parse(line);
  const result = answers[method]?.shift() ?? JSON.stringify({ content: [{ type: "text", text: line }] });
  return id === undefined ? "" : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"error":null,"result":${result}}`;
}

test.each(["stdio", "application/json", "text/event-stream"])(
  "nulls, big ids and structured content over %s",
  async (type) => {
    using w = new Workspace();
    const answers = structuredClone(ANSWERS);
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        if (request.method !== "POST") return new Response("", { status: 405 });
        const json = reply(answers, await request.text());
        if (!json) return new Response(null, { status: 202 });
        return new Response(type === "application/json" ? json : `data: ${json}\r\n\r\n`, {
          headers: { "content-type": type },
        });
      },
    });
    const source = `const answers = ${JSON.stringify(ANSWERS)};
    for await (const line of console) if (line) console.log((${reply})(answers, line));`;
    const entry =
      type === "stdio" ? { command: process.execPath, args: [w.write("server.js", source)] } : { url: server.url.href };
    withServers(w, { s: { ...entry, exposure: "direct" } });
    const echo = call("mcp__s__t", `{"id":${ID},"ids":"[-${ID}, 2]","key":${ID}}`);
    await w.run(["-p", "go"], [...RESULTS.map(() => call("mcp__s__t", {})), echo]);
    expect(toolResults(w.model.last)).toEqual([
      ...RESULTS.map(([, shown]) => shown),
      expect.stringContaining(`{"id":${ID},"ids":[-${ID},2],"key":"${ID}"}`),
    ]);
  },
);

test("servers may have any name, and each gets tools of its own", async () => {
  using w = new Workspace();
  const names = ["Design Tool MCP", "@acme/notes", "笔记", "日历"];
  withServers(w, Object.fromEntries(names.map((name) => [name, fake({}, { exposure: "direct" })])));
  const { stdout, stderr } = await w.run(["-p", "go", "/mcp show Design Tool MCP"]);
  expect([stderr, stdout]).toEqual(["", expect.stringContaining("Design Tool MCP")]);
  expect(w.model.last.tools.filter((name) => /^mcp__\w+__twice$/.test(name))).toHaveLength(names.length);
});
