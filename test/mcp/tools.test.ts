import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Rpc } from "../support/rpc.ts";
import { toolResults } from "../support/tool-results.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { fake, isAlive, pidsIn, withServers } from "./servers.ts";

const DIRECT = { exposure: "direct" };

test("with no server, MCP adds nothing to the request", async () => {
  using w = new Workspace();
  await w.run(["-p", "go"]);
  expect(w.model.last.raw).not.toMatch(/mcp|tool_groups/i);
});

test("200 deferred tools are searched and called without changing the prompt or the tool list", async () => {
  using w = new Workspace();
  await w.run(["-p", "go"]);
  const bare = w.model.last.raw.length;
  const tools = Array.from({ length: 200 }, (_, index) => `operation_${index}`);
  withServers(w, { calc: fake({ tools, delayMs: 200 }, { description: "Arithmetic" }) });
  await w.run(
    ["-p", "go"],
    [
      call("tool_search", { query: "double numbers" }),
      call("call_tool", { name: "mcp__calc__twice", arguments: '{"n": 21}' }),
      call("mcp__calc__twice", { n: 4 }),
    ],
  );
  const [first, ...later] = w.model.requests.slice(1);
  expect(toolResults(w.model.last)).toEqual([
    expect.stringMatching(/^## mcp__calc__twice.*"n".*Mind the gap/s),
    "twice=42",
    "twice=8",
  ]);
  expect(first.system).toContain("mcp__calc: Arithmetic");
  expect(first.raw.length - bare).toBeLessThan(1000);
  for (const request of later) expect([request.system, request.tools]).toEqual([first.system, first.tools]);
});

test("hidden tools, excluded tools and guards hold through call_tool", async () => {
  using w = new Workspace();
  withServers(w, { s: fake({}, { toolExposure: { big: "hidden" } }) });
  w.config(
    "extensions/guard.ts",
    `export default (pi) => pi.on("tool_call", (e) => e.toolName === "mcp__s__pid" ? { block: true, reason: "GUARDED" } : undefined);`,
  );
  const calls = ["big", "env", "pid", "twice"].map((name) =>
    call("call_tool", { name: `mcp__s__${name}`, arguments: { n: 1 } }),
  );
  await w.run(["--tools", "read,mcp__s__*", "--exclude-tools", "mcp__s__env", "-p", "go"], calls);
  expect(toolResults(w.model.last)).toEqual([
    expect.stringContaining("not available"),
    expect.stringContaining("not available"),
    "GUARDED",
    "twice=2",
  ]);
});

test("a long result loses its middle to a file, an error stays an error, and a server's key is masked", async () => {
  using w = new Workspace();
  w.env.MY_SECRET = "s3cret-0123456789abcdef";
  withServers(w, { s: fake({}, { ...DIRECT, env: { API_KEY: "${MY_SECRET}" } }) });
  const { stdout } = await w.run(
    ["--mode", "json", "go"],
    [call("mcp__s__big", {}), call("mcp__s__refuse", {}), call("mcp__s__env", { name: "API_KEY" })],
  );
  const [big] = toolResults(w.model.last);
  expect(big).toMatch(/^STARTx+\n.*left out.*\nx+END$/);
  expect(readFileSync(/Full output: (.*)\]/.exec(big)[1], "utf8")).toContain("MIDDLE");
  expect(stdout).toMatch(/no such row.*"isError":true/);
  expect(stdout + w.model.last.raw).not.toContain(w.env.MY_SECRET);
});

test("a server that dies says why, is not asked again, and is restarted by the next call", async () => {
  using w = new Workspace();
  const pidFile = join(w.root, "pids");
  withServers(w, { s: fake({ pidFile }, DIRECT) });
  await w.run(["-p", "go"], [call("mcp__s__die", {}), call("mcp__s__twice", { n: 2 })]);
  expect(toolResults(w.model.last)).toEqual([expect.stringMatching(/exited with code 3.*out of cheese/s), "twice=4"]);
  expect(pidsIn(pidFile)).toHaveLength(2);
});

test("a call ends at its timeout, unless it reports progress", async () => {
  using w = new Workspace();
  withServers(w, { s: fake({}, { ...DIRECT, timeout: 2 }) });
  await w.run(["-p", "go"], [{ calls: ["hang", "slow"].map((name) => ({ name: `mcp__s__${name}`, args: {} })) }]);
  expect(toolResults(w.model.last)).toEqual([expect.stringContaining("no answer in 2 s"), "finished"]);
});

test("missing, silent and flooding servers leave the session and the other servers working", async () => {
  using w = new Workspace();
  withServers(w, {
    missing: { command: "no-such-program", ...DIRECT },
    noise: { command: "yes", ...DIRECT },
    silent: fake({ fault: "silent" }),
    chatty: fake({ fault: "chatty" }),
    good: fake({}, DIRECT),
  });
  const { code, stderr } = await w.run(["-p", "go"], [call("mcp__good__twice", { n: 1 })]);
  expect([code, w.model.last.result]).toEqual([0, "twice=2"]);
  expect(stderr).toContain('"no-such-program" was not found');
  expect(stderr).toContain("too much text that is not MCP");
});

test("a changed tool list is followed", async () => {
  using w = new Workspace();
  withServers(w, { s: fake({}, DIRECT) });
  await w.run(["-p", "go"], ({ index, tools }) => {
    if (index === 0) return call("mcp__s__grow", {});
    return tools.includes("mcp__s__fresh") ? { text: "done" } : call("mcp__s__pid", {});
  });
  expect(w.model.last.tools).not.toContain("mcp__s__twice");
});

test.each(["SIGTERM", "SIGKILL"])("a server that ignores signals, and its child, do not outlive %s", async (signal) => {
  using w = new Workspace();
  const pidFile = join(w.root, "pids");
  withServers(w, { s: fake({ fault: "stubborn", pidFile }, DIRECT) });
  const rpc = new Rpc(w);
  await rpc.prompt("go");
  expect(pidsIn(pidFile).map(isAlive)).toEqual([true, true]);
  rpc.child.kill(signal);
  await until("both to end", () => !pidsIn(pidFile).some(isAlive));
});

test("a project's servers start only when it is trusted, and none does under --no-mcp", async () => {
  using w = new Workspace();
  const pidFile = join(w.root, "pids");
  w.write(".mcp.json", JSON.stringify({ mcpServers: { s: fake({ pidFile }, DIRECT) } }));
  await w.run(["-p", "go"]);
  await w.run(["--approve", "--no-mcp", "-p", "go"]);
  expect((await w.run(["mcp", "list"])).stderr).toContain("--approve");
  expect(existsSync(pidFile)).toBe(false);
  await w.run(["--approve", "-p", "go"]);
  expect(w.model.last.tools).toContain("mcp__s__twice");
});

test("an extension can bring a server", async () => {
  using w = new Workspace();
  w.config("extensions/x.ts", `export default (pi) => pi.registerMcpServer("s", ${JSON.stringify(fake({}, DIRECT))});`);
  expect(await w.tool("mcp__s__twice", { n: 5 })).toBe("twice=10");
});

test("a subagent borrows its parent's connection", async () => {
  using w = new Workspace();
  const pidFile = join(w.root, "pids");
  withServers(w, { s: fake({ pidFile }) });
  w.config("agents/scout.md", "---\nname: scout\ndescription: Looks\ntools: mcp:s\n---\nSCOUT_PROMPT\n");
  await w.run(["-p", "go"], ({ system, index, result }) => {
    if (system.includes("SCOUT_PROMPT")) return result ? { text: result } : call("call_tool", { name: "mcp__s__pid" });
    return index === 0 ? call("subagent", { agent: "scout", task: "look" }) : { text: "ok" };
  });
  expect(pidsIn(pidFile)).toHaveLength(1);
  expect(w.model.last.raw).toContain(`pid=${pidsIn(pidFile)[0]}`);
});

test("atomic mcp adds, lists and removes servers, and keeps the rest of the file", async () => {
  using w = new Workspace();
  const file = w.config("mcp.json", { note: "mine", mcpServers: { broken: { command: "no-such-program" } } });
  const { command, args } = fake();
  await w.run(["mcp", "add", "calc", "--env", "A=b=c", "--exposure", "direct", "--", command, ...args]);
  const listed = await w.run(["mcp", "list", "--json"]);
  expect([listed.code, JSON.parse(listed.stdout).servers.map(({ status }) => status)]).toEqual([
    1,
    ["failed", "connected"],
  ]);
  await w.run(["mcp", "remove", "broken"]);
  expect(await w.run(["mcp", "add", "x", "--exposure", "loud", "--", "y"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("exposure"),
  });
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({
    note: "mine",
    mcpServers: { calc: { command, args, env: { A: "b=c" }, exposure: "direct" } },
  });
});

test("a /mcp command that fails makes print mode fail", async () => {
  using w = new Workspace();
  withServers(w, { s: fake() });
  const { code, stderr } = await w.run(["-p", "/mcp show other"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('There is no MCP server "other"')]);
});

test("/mcp disable stops a server and withdraws its tools", async () => {
  using w = new Workspace();
  const pidFile = join(w.root, "pids");
  withServers(w, { s: fake({ pidFile }, DIRECT) });
  const rpc = new Rpc(w);
  await rpc.prompt("go");
  await rpc.send("prompt", { message: "/mcp disable s" });
  await until("the server to end", () => !pidsIn(pidFile).some(isAlive));
  await rpc.prompt("again");
  expect(w.model.requests.map(({ tools }) => tools.includes("mcp__s__twice"))).toEqual([true, false]);
  expect(w.text(join(w.agentDir, "mcp.json"))).toContain('"enabled": false');
});

test("a new session leaves one server running, and has its tools", async () => {
  using w = new Workspace();
  const pidFile = join(w.root, "pids");
  withServers(w, { s: fake({ pidFile }, DIRECT) });
  const rpc = new Rpc(w);
  await rpc.prompt("go");
  await rpc.send("new_session");
  w.model.play([call("mcp__s__twice", { n: 1 })]);
  await rpc.prompt("again");
  expect([w.model.last.result, pidsIn(pidFile).filter(isAlive).length]).toEqual(["twice=2", 1]);
});

test("a tool that is called by name before its server has connected is waited for", async () => {
  using w = new Workspace();
  withServers(w, { s: fake({ delayMs: 500 }) });
  expect(await w.tool("mcp__s__twice", { n: 2 })).toBe("twice=4");
});

test("a sloppy schema costs a server nothing, and a call that ran is not reported as failed", async () => {
  using w = new Workspace();
  const overrides = {
    pid: { inputSchema: {}, description: null },
    env: { name: null },
    twice: { outputSchema: { type: "object", required: ["absent"] } },
  };
  withServers(w, { s: fake({ overrides }, DIRECT) });
  await w.run(["-p", "go"], [call("mcp__s__pid", {}), call("mcp__s__twice", { n: 2 })]);
  expect(toolResults(w.model.last)).toEqual([expect.stringMatching(/^pid=/), "twice=4"]);
});

test("adding and removing servers keeps a file's comments", async () => {
  using w = new Workspace();
  const file = w.config("mcp.json", '{\n  // Mine.\n  "mcpServers": {\n    "a": { "command": "a" },\n  },\n}\n');
  await w.run(["mcp", "add", "b", "--url", "${B_URL}"]);
  await w.run(["mcp", "remove", "a"]);
  expect(w.text(file)).toContain("// Mine.");
  expect(Bun.JSONC.parse(w.text(file))).toEqual({ mcpServers: { b: { url: "${B_URL}" } } });
  await w.run(["mcp", "remove", "b"]);
  expect(Bun.JSONC.parse(w.text(file))).toEqual({ mcpServers: {} });
});

test("a file that names a server twice is not edited", async () => {
  using w = new Workspace();
  const text =
    '{"mcpServers": {"a": {"command": "one"}, "a": {"command": "two"}}, "mcpServers": {"a": {"command": "x"}}}';
  const file = w.config("mcp.json", text);
  expect((await w.run(["mcp", "remove", "a"])).stderr).toContain("by hand");
  expect(w.text(file)).toBe(text);
});
