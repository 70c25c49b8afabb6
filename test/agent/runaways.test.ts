import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { LoopDetector } from "../../src/runtime/agent/run/loop-detector.ts";
import { isAlive, withServers } from "../mcp/servers.ts";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const read = (path) => call("read", { path });
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

test.each([
  ["a failing call", [read("missing")], 8],
  ["a cycle of calls", [read("a.txt"), read("missing"), read("gone")], 24],
  ["a failure with noise", [call("bash", { command: "date +%T.%N; echo pid $$; mktemp; time false" })], 8],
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

/** How many turns it takes to be stopped, or undefined if 150 are not enough. */
function turnsUntilStopped(turnAt: (n: number) => { text: string; args?: object; isError?; durationMs? }[]) {
  const detector = new LoopDetector();
  for (let n = 1; n <= 150; n++) {
    const turn = turnAt(n);
    detector.observe(
      turn.map(({ args = {} }) => ({ name: "bash", arguments: args })),
      turn.map(({ text, ...rest }) => ({
        toolName: "bash",
        isError: true,
        content: [{ type: "text", text }],
        ...rest,
      })),
    );
    if (detector.verdict) return n;
  }
  return undefined;
}

test.each([
  (n) => `${new Date(1.8e12 + n * 1234).toISOString()} refused`,
  (n) => `failed at ${1_800_000_000_000 + n}`,
  (n) => `1 failed in ${n / 7}s`,
  (n) => `(fail) adds [${n}.25ms]\n  duration_ms: ${n / 3}`,
  (n) => `real\t0m${n}.003s`,
  (n) => `(node:${n}) Error; PID=${n}; sshd[${n}]: no`,
  (n) => `bash: line 1: ${n} Killed`,
  (n) => `/tmp/pytest-of-me/pytest-${n}/a.txt, C:\\Temp\\${(n * 99991).toString(36)}\\a.txt`,
  (n) => `<Cart object at 0x7f3a${n}bc0> request ${crypto.randomUUID()}`,
])("noise does not hide a repeated failure: %p", (text) => {
  expect(turnsUntilStopped((n) => [{ text: text(n) }])).toBe(8);
});

test("progress among the noise is no loop, and a failure that counts for ever without a pause is one", () => {
  const test = (n) => ({ text: `1 failed in ${n}ms` });
  expect([
    turnsUntilStopped((n) => [{ text: `${n}% at 10:00:${10 + (n % 50)}`, isError: false }]),
    turnsUntilStopped((n) => [{ text: `${n} of 900 ready`, durationMs: 10_000 }]),
    turnsUntilStopped((n) => [n % 2 ? { text: "ok", args: { edit: n }, isError: false } : test(n)]),
    turnsUntilStopped((n) => [{ text: `crashed with ${n}` }]),
  ]).toEqual([undefined, undefined, undefined, 100]);
});

test.each([(n) => `import ${n} failed`, (n) => `node ${n} of 900 is down`, (n) => `process: ${n}%`])(
  "a failure that tells of progress is not the same failure: %p",
  (text) => expect(turnsUntilStopped((n) => [{ text: text(n) }])).toBe(100),
);

test.each([
  (n) => `${1e9 + n * 3e6} big.iso`,
  () => `deleted ${crypto.randomUUID()}`,
  (n) => `sent /tmp/job-${n}.json`,
])("a success whose news looks like noise gets the highest limit: %p", (text) =>
  expect(turnsUntilStopped((n) => [{ text: text(n), isError: false }])).toBe(101),
);

test("the noise of a call that succeeds does not excuse the failure beside it", () => {
  const build = (n) => ({ text: `built in ${n}s`, args: { command: "make" }, isError: false, durationMs: 9_000 });
  expect(turnsUntilStopped((n) => [build(n), { text: "1 failed", durationMs: 9_000 }])).toBe(9);
});

test("a model that sleeps between its tries is waiting, and one that reruns slow tests is not", () => {
  const sleep = { text: "", args: { command: "sleep 30" }, isError: false, durationMs: 30_000 };
  const slow = (command) => (n) => [{ text: `pending ${n}m3s`, args: { command }, durationMs: 60_000 }];
  expect([
    turnsUntilStopped(slow("cd app\nsleep 60; gh pr checks")),
    turnsUntilStopped(() => [sleep, { text: "connection refused" }]),
    turnsUntilStopped((n) => [n % 2 ? sleep : { text: "connection refused" }]),
    turnsUntilStopped(slow("npm test")),
    turnsUntilStopped(() => [{ text: "no", args: { command: "sleep 0; false" }, durationMs: 3 }]),
  ]).toEqual([100, 100, undefined, 8, 8]);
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
