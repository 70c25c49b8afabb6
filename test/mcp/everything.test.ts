// Against the protocol's own reference server.

import { expect, test } from "bun:test";
import { join } from "node:path";
import { Rpc } from "../support/rpc.ts";
import { toolResults } from "../support/tool-results.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { answerDialogs, EVERYTHING, withServers } from "./servers.ts";

const STDIO = { command: process.execPath, args: [EVERYTHING, "stdio"] };

async function serve(w, transport, path) {
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = probe;
  probe.stop(true);
  const command = [process.execPath, "--preload", join(import.meta.dir, "loopback-only.ts"), EVERYTHING, transport];
  const server = Bun.spawn(command, { env: { PORT: `${port}` }, stdout: "ignore", stderr: "pipe" });
  w.onDispose(() => server.kill("SIGKILL"));
  for await (const chunk of server.stderr.values({ preventCancel: true }))
    if (Buffer.from(chunk).includes(`${port}`)) break;
  return { url: `http://127.0.0.1:${port}${path}` };
}

test.each([
  ["stdio", () => STDIO],
  ["streamable HTTP", (w) => serve(w, "streamableHttp", "/mcp")],
  ["the older SSE", (w) => serve(w, "sse", "/sse")],
])("tools, images, resources and prompts work over %s", async (_, entry) => {
  using w = new Workspace();
  withServers(w, { all: { ...(await entry(w)), exposure: "direct" } });
  const { stdout } = await w.run(
    ["--mode", "json", '/mcp__all__args_prompt "New York"'],
    [
      call("mcp__all__get_sum", { a: 2, b: 3 }),
      call("list_mcp_resources", {}),
      ({ result }) => call("read_mcp_resource", JSON.parse(result).resources[0]),
      call("list_mcp_resource_templates", { server: "all" }),
      call("mcp__all__get_tiny_image", {}),
    ],
  );
  expect(w.model.last.messages[0].text).toMatch(/weather in New York/);
  expect(toolResults(w.model.last)).toEqual(
    [/is 5/, /"uri":"demo:/, /Everything Server/, /uriTemplate/, /image/].map(expect.stringMatching),
  );
  expect(stdout).toContain('"mimeType":"image/png"');
});

test("a server's form is put to the user field by field, and a wrong value is asked again", async () => {
  using w = new Workspace();
  withServers(w, { all: { ...STDIO, exposure: "direct" } });
  const rpc = new Rpc(w);
  const seen = answerDialogs(rpc, ({ method, title, options }) => {
    if (method === "select") return { value: options[0] };
    if (title.includes("required")) return { value: "Ada" };
    return { value: /^all: Integer/.test(title) && !title.includes("Too big") ? "1000" : "" };
  });
  w.model.play([call("mcp__all__trigger_elicitation_request", {})]);
  await rpc.prompt("go");
  expect(seen[0].title).toContain('MCP server "all" asks');
  expect(seen.some(({ title }) => title.includes("Too big"))).toBe(true);
  expect(w.model.last.result).toMatch(/"action": "accept".*"name": "Ada".*"integer": 42/s);

  await rpc.send("prompt", { message: "/mcp__all__args_prompt city=Oslo" });
  await until("the prompt", () => w.model.last.raw.includes("weather in Oslo"));
});
