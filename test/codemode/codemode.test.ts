import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runScript } from "../../plugins/codemode/sandbox/run-script.ts";
import { fake, withServers } from "../mcp/servers.ts";
import { Rpc } from "../support/rpc.ts";
import { toolResults } from "../support/tool-results.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const ON = { settings: { defaultTools: ["+codemode"] } };

async function runScripts(w, scripts, args = []) {
  await w.run(
    [...args, "-p", "go"],
    scripts.map((code) => call("codemode", { code })),
  );
  const results = toolResults(w.model.last).slice(-scripts.length);
  return results.map((text) => text.replace(/ in [^\n]*\.(\n|$)/, ": "));
}

test("it is off until it is asked for", async () => {
  using w = new Workspace();
  expect(await w.tool("codemode", { code: "return 1" })).toContain("not available");
});

test("a script calls tools, and the model gets only what it keeps", async () => {
  using w = new Workspace(ON);
  withServers(w, { "my-calc": fake({ delayMs: 200 }) });
  expect(
    await runScripts(w, [
      "const all = await Promise.all([1, 2].map((n) => tools.mcp__my_calc__twice({ n }))); return all.map((r) => r.structuredContent.value)",
      'const r = await tools.bash({ command: "seq 50000; exit 4" }); console.log(r.exit_code, r.output.trim().split("\\n").length)',
      'text((await searchTools("double", { namespace: "my-calc" }))[0].name); return (await describeNamespace("my_calc")).instructions',
      'try { await tools.read({ path: "absent.txt" }) } catch (error) { return error.message.includes("absent.txt") }',
      "text(1); exit(); text(2)",
      "return [typeof fetch, typeof process, typeof require, typeof setTimeout, typeof Bun].join()",
    ]),
  ).toEqual(
    ["[2,4]", "4 50000", "mcp__my_calc__twice\nMind the gap.", "true", "1", "undefined,".repeat(5).slice(0, -1)].map(
      (output) => `Script completed: ${output}`,
    ),
  );
});

test("ALL_TOOLS has the tools of a server that was still connecting", async () => {
  using w = new Workspace(ON);
  withServers(w, { calc: fake({ delayMs: 300 }) });
  const [names] = await runScripts(w, ["return ALL_TOOLS.map(({ name }) => name)"]);
  expect(names).toContain("mcp__calc__twice");
});

test("errors, maps and sets inside a value are shown", async () => {
  using w = new Workspace(ON);
  const code = 'return [await Promise.allSettled([Promise.reject(new Error("no"))]), new Map([[1, 2n]]), new Set([3])]';
  expect(await runScripts(w, [code])).toEqual([
    'Script completed: [[{"status":"rejected","reason":"Error: no"}],[[1,"2"]],[3]]',
  ]);
});

test("nested calls obey the allowlist and the guards, and cannot start agents", async () => {
  using w = new Workspace();
  w.config(
    "extensions/guard.ts",
    `export default (pi) => pi.on("tool_call", (e) => e.toolName === "write" ? { block: true, reason: "GUARDED" } : undefined);`,
  );
  const scripts = [
    'await tools.bash({ command: "touch ran" })',
    'await tools.write({ path: "ran", content: "" })',
    "await tools.intercom({ action: 'list' })",
    "return ALL_TOOLS.map(({ name }) => name)",
  ];
  expect(await runScripts(w, scripts, ["--tools", "write,codemode,subagent"])).toEqual(
    ['no tool "bash"', "GUARDED", 'no tool "intercom"', '["write"]'].map(expect.stringContaining),
  );
  expect(existsSync(join(w.project, "ran"))).toBe(false);
});

test("a script that goes wrong is stopped, and says how", async () => {
  using w = new Workspace(ON);
  const cases = [
    ['text("so far");\nnull.x', /so far\nTypeError.*\(line 2\)/],
    ["\nlet = = 1", /SyntaxError.*\(line 2\)/],
    ['// @options: {"timeout_ms": 300}\nwhile (true) {}', /timeout_ms of 300/],
    ["const kept = []; while (true) kept.push(new Uint8Array(2e7))", /out of memory/],
    ["const kept = []; while (true) kept.push([kept.length])", /out of memory/],
    ["const f = () => f() + 1; f()", /stack/i],
    ["await new Promise(() => {})", /nothing will settle/],
    ['while (true) text("x".repeat(1e6))', /sent out over/],
    ['// @options: {"timeout": 1}', /Invalid @options line/],
  ];
  expect(
    await runScripts(
      w,
      cases.map(([code]) => code),
    ),
  ).toEqual(cases.map(([, cause]) => expect.stringMatching(cause)));
});

test("a loop is stopped without a timeout_ms, and a wait for a tool is not", async () => {
  const options = { serve: () => Bun.sleep(1_500), signal: new AbortController().signal, computeMs: 1_000 };
  const run = async (code) => (await runScript({ code, tools: [], store: {} }, options)).ending;
  expect(await Promise.all(["while (true) {}", "await tools.slow()"].map(run))).toEqual([
    { type: "failed", error: expect.stringContaining("set timeout_ms") },
    { type: "completed", changes: {} },
  ]);
});

test("long output keeps both ends, and all of it is in a file", async () => {
  using w = new Workspace(ON);
  const [result] = await runScripts(w, [
    '// @options: {"max_output_tokens": 20}\nfor (let i = 0; i < 1000; i++) text("row " + i)',
  ]);
  expect(result).toMatch(/row 0\n.*left out.*row 999$/s);
  expect(readFileSync(/Full output: (.*)\]/.exec(result)[1], "utf8")).toContain("row 500");
});

test("stored values survive a resume, unless their script failed", async () => {
  using w = new Workspace(ON);
  await runScripts(w, [
    'store("a", { n: 1 }); store("b", 2)',
    'store("b", undefined)',
    'store("a", 9); store("c", "x".repeat(3e5))',
  ]);
  expect(w.model.last.result).toContain("RangeError");
  expect(await runScripts(w, ['return [load("a"), load("b") ?? "gone"]'], ["-c"])).toEqual([
    'Script completed: [{"n":1},"gone"]',
  ]);
});

test("an abort ends a script that is busy", async () => {
  using w = new Workspace(ON);
  const rpc = new Rpc(w);
  w.model.play([call("codemode", { code: 'await tools.bash({ command: "touch started" }); while (true) {}' })]);
  await rpc.send("prompt", { message: "go" });
  await until("the script to start", () => existsSync(join(w.project, "started")));
  await rpc.send("abort");
  await rpc.event("agent_settled");
  expect(JSON.stringify(rpc.records)).toContain("It was aborted");
});

test('in mode "only", other tools are reached only from scripts', async () => {
  using w = new Workspace({ settings: { ...ON.settings, codemode: { mode: "only" } } });
  expect(await runScripts(w, ['return (await tools.bash({ command: "printf hi" })).output'])).toEqual([
    "Script completed: hi",
  ]);
  expect(w.model.last.tools).not.toContain("bash");
});
