import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { isAlive, withServers } from "../mcp/servers.ts";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const read = (path) => call("read", { path });
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

test.each([
  ["a failing call", [read("missing")], 8],
  ["a cycle of calls", [read("a.txt"), read("missing"), read("gone")], 24],
  ["a call that succeeds", [call("bash", { command: "echo same" })], 30],
])("%s that recurs draws a remark, and then ends the run", async (_, cycle, requests) => {
  using w = new Workspace();
  w.write("a.txt", "a\n");
  const { code, stderr } = await w.run(["-p", "go"], ({ index }) => cycle[index % cycle.length]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("so the run was stopped")]);
  expect(w.model.requests.length).toBeWithin(requests, requests + cycle.length * 2);
  expect(w.model.last.raw).toContain("Try another way");
  expect((await w.run(["-c", "-p", "go on"])).code).toBe(0);
});

test("polling whose result changes is no loop, and nor is a failure between changes", async () => {
  using w = new Workspace();
  const poll = call("bash", { command: "echo . >> n; wc -l < n; exit 1" });
  const { code } = await w.run(
    ["-p", "go"],
    Array.from({ length: 20 }, (_, n) => (n % 2 ? poll : read("missing"))),
  );
  expect([code, w.model.last.raw.includes("Try another way")]).toEqual([0, false]);
});

test("a command and its children die with a killed atomic", async () => {
  using w = new Workspace();
  w.model.play([call("bash", { command: "sleep 0.2; sleep 60 & echo $$ $! > p; mv p pids; wait" })]);
  const child = w.spawn(["-p", "go"]);
  await child.stdin.end();
  await until("the command", () => existsSync(`${w.project}/pids`));
  const pids = w.text("pids").split(" ").map(Number);
  expect(pids.filter(isAlive)).toHaveLength(2);
  child.kill("SIGKILL");
  await until("its end", () => !pids.some(isAlive));
});

test("JSON that is nested too deeply is refused, from a model or a server, and the session goes on", async () => {
  using w = new Workspace();
  const server = w.write(
    "../server.cjs",
    `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
       const { id, method } = JSON.parse(line);
       const result = {
         initialize: '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}',
         "tools/list": '{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}',
         "tools/call": '{"content":[{"type":"text","text":"x"}],"structuredContent":{"a":${nested(20_000)}}}',
       }[method];
       if (result) console.log('{"jsonrpc":"2.0","id":' + JSON.stringify(id) + ',"result":' + result + "}");
     });`,
  );
  withServers(w, { s: { command: process.execPath, args: [server], exposure: "direct" } });
  const deep = { ...call("read", `{"path":"a","x":${nested(20_000)}}`), chunkChars: 100_000 };
  await w.run(["--mode", "json", "go"], [deep, call("mcp__s__t", {})]);
  expect(w.model.requests.slice(1).map(({ result }) => result.includes("100 levels"))).toEqual([true, true]);
  expect((await w.run(["-c", "-p", "again"])).code).toBe(0);
});

test("two processes cannot both create one --session-id", async () => {
  using w = new Workspace();
  const first = new Rpc(w, ["--session-id", "job"]);
  await first.send("get_state");
  const { code, stderr } = await w.run(["--session-id", "job", "-p", "second"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("Another atomic has just started the session job")]);
  first.child.kill("SIGKILL");
  await first.child.exited;
  expect((await w.run(["--session-id", "job", "-p", "third"])).code).toBe(0);
});
