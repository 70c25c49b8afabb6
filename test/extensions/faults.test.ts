import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

test.each([
  ["a syntax error", "export default function (pi) {\n  const = 1;\n}", /bad\.ts:2:/],
  ["a missing package", 'import "left-padd";', /Cannot find "left-padd".*Install it/],
  ["no factory", "export const x = 1;", /default export must be a function/],
  ["a throw", 'export default () => {\n  throw new Error("boom");\n};', /boom \(line 2\)/],
  ["a session action in the factory", 'export default (pi) => pi.appendEntry("x");', /no session yet.*session_start/],
  [
    "a tool that no provider takes",
    'export default (pi) => pi.registerTool({ name: "a b" });',
    /"a b" cannot name a tool/,
  ],
  [
    "parameters that are no object",
    'export default (pi) => pi.registerTool({ name: "a", parameters: { type: "string" }, execute() {} });',
    /must be an object/,
  ],
  ["a provider object", 'export default (pi) => pi.registerProvider({ id: "p" });', /registerProvider\(name, config\)/],
  ["a factory that never settles", "export default () => new Promise(() => {});", /did not finish within 2 s/],
])("%s stops a headless run, naming the file and the cause", async (_fault, source, cause) => {
  using w = new Workspace();
  if (source.includes("new Promise")) w.env.ATOMIC_EXTENSION_LOAD_TIMEOUT = "2";
  const path = w.config("extensions/bad.ts", source);
  const { code, stderr } = await w.run(["-p", "go"]);
  expect([code, w.model.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain(path);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("two extensions with one tool are both named", async () => {
  using w = new Workspace();
  const tool = 'pi.registerTool({ name: "same", description: "d", parameters: {}, execute() {} });';
  const [first, second] = [install(w, "a", tool), install(w, "b", tool)];
  expect((await w.run(["-p", "go"])).stderr).toContain(
    `${second} failed to load: ${first} also registers the tool same`,
  );
});

test("a handler, a bus listener, a timer and a promise may each fail while the rest go on", async () => {
  using w = new Workspace();
  const path = install(
    w,
    "a",
    `pi.events.on("ping", () => { throw new Error("on the bus"); });
     pi.on("input", () => { throw new Error("in a handler"); });
     pi.on("turn_start", async () => {
       pi.events.emit("ping");
       Promise.reject(new Error("unwatched"));
       Promise.reject("a bare string");
       await new Promise((resolve) => setTimeout(() => { setTimeout(resolve); throw new Error("in a timer"); }));
     });`,
  );
  const { code, stdout, stderr } = await w.run(["-p", "go"], [{ text: "fine" }]);
  expect([code, stdout]).toEqual([0, "fine\n"]);
  const reported = stderr.split("\n").filter((line) => line.includes(path));
  expect(reported.map((line) => line.split(": ").at(-1)).sort()).toEqual([
    "a bare string",
    "in a handler",
    "in a timer",
    "on the bus",
    "unwatched",
  ]);
});

test("a stray error in a file that an extension imported from elsewhere names that file", async () => {
  using w = new Workspace();
  const file = w.write("flow.ts", 'export function run() { Promise.reject(new Error("forgotten")); }');
  install(w, "a", 'const { run } = await pi.importModule("flow.ts"); pi.on("turn_start", () => void setTimeout(run));');
  const { code, stderr } = await w.run(["-p", "go"], [call("bash", { command: "true" }), { text: "fine" }]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`${file} failed in background work: forgotten`)]);
});

test("a guard that throws blocks a tool call and a user's command", async () => {
  using w = new Workspace();
  const path = install(
    w,
    "guard",
    'for (const type of ["tool_call", "user_bash"]) pi.on(type, () => { throw new Error("broken"); });',
  );
  const rpc = new Rpc(w);
  w.model.play([call("bash", { command: "touch ran" })]);
  await rpc.prompt("go");
  expect(w.model.last.result).toContain("broken");
  expect(await rpc.event("extension_error")).toEqual({
    type: "extension_error",
    extensionPath: path,
    event: "tool_call",
    error: "broken",
  });
  await rpc.send("bash", { command: "touch ran" });
  expect(existsSync(`${w.project}/ran`)).toBe(false);
});

test("a malformed tool result becomes an error, and leaves the session sound", async () => {
  using w = new Workspace();
  install(
    w,
    "odd",
    `const loop = {}; loop.loop = loop;
     const results = [undefined, { content: [{ type: "text", text: 7 }] }, { ...text("x"), details: loop }];
     pi.registerTool({ name: "odd", description: "d", parameters: { type: "object" }, execute: () => results.shift() });`,
  );
  const { code } = await w.run(["-p", "go"], [call("odd", {}), call("odd", {}), call("odd", {})]);
  const results = w.model.last.messages.filter(({ role }) => role === "tool").map(({ text }) => text);
  expect([code, results]).toEqual([0, Array(3).fill(expect.stringContaining("its result cannot be used"))]);
});

test("a command that throws makes print mode exit with 1", async () => {
  using w = new Workspace();
  install(w, "c", 'pi.registerCommand("fail", { handler() { throw new Error("no good"); } });');
  expect(await w.run(["-p", "/fail"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no good") });
});

test.each([
  ["-p", "go"],
  ["--mode", "json", "go"],
  ["--mode", "rpc"],
  ["--list-models"],
  ["--help"],
  ["doctor"],
  ["mcp", "list"],
])("an untrusted project's code does not run under %s", async (...args) => {
  using w = new Workspace();
  const marker = 'await Bun.write("ran", ""); export default () => {};';
  for (const path of [".atomic/extensions/a.ts", ".pi/extensions/b.ts", "listed.ts", "pack/index.ts"])
    w.write(path, marker);
  w.write(
    ".atomic/settings.json",
    '{"extensions":["../listed.ts"],"packages":["../pack"],"defaultProjectTrust":"always"}',
  );
  await w.run(args.filter((arg) => typeof arg === "string"));
  expect(existsSync(`${w.project}/ran`)).toBe(false);
});

test("the user's extension may decide trust, and its factory still runs once", async () => {
  using w = new Workspace();
  install(w, "decide", 'console.log("factory"); pi.on("project_trust", () => ({ trusted: "yes", remember: true }));');
  w.write(".atomic/extensions/own.ts", 'export default () => console.log("project");');
  expect(await w.run(["-p", "go"], [{ text: "fine" }])).toMatchObject({
    stdout: "fine\n",
    stderr: "factory\nproject\n",
  });
  expect(JSON.parse(w.text(`${w.agentDir}/trust.json`))).toEqual({ [w.project]: true });
});

test.each([
  ['pi.on("resources_discover", () => ({ skillPaths: [undefined] }))', "lists of paths"],
  ['pi.on("context", () => ({ messages: [null] }))', "each with a role"],
  ['pi.on("context", () => ({ messages: [{ role: "user" }] }))', "and its content"],
  ['pi.on("message_end", ({ message: { role } }) => ({ message: { role } }))', "content must be a list"],
  ['pi.on("message_end", ({ message }) => ({ message: { ...message, content: [{ type: "text" }] } }))', "its usage"],
  ['pi.on("before_agent_start", () => ({ message: { customType: "c", content: "x", details: 1n } }))', "BigInt"],
  ['pi.on("tool_result", () => ({ details: 1n }))', "BigInt"],
  ['pi.on("input", () => ({ action: "transform", text: "x", images: "none" }))', "must be a list"],
  ['pi.on("session_start", () => pi.appendEntry({ state: 1 }))', "needs a customType"],
])("%s is reported with its file, and the run goes on", async (body, cause) => {
  using w = new Workspace();
  const path = install(w, "wrong", body);
  const { code, stdout, stderr } = await w.run(["-p", "go"], [call("bash", { command: "true" })]);
  expect([code, stdout, stderr.includes(path), stderr]).toEqual([0, "done\n", true, expect.stringContaining(cause)]);
});

test("an unset secret is passed over, and an error may be the reason for a block", async () => {
  using w = new Workspace();
  install(
    w,
    "loose",
    'pi.registerSecret(process.env.UNSET); pi.on("tool_call", () => ({ block: true, reason: new Error("no") }));',
  );
  expect(await w.tool("bash", { command: "true" })).toBe("no");
});

test("usage that leaves figures out counts them as zero", async () => {
  using w = new Workspace();
  install(
    w,
    "spender",
    `pi.registerTool({ name: "spend", parameters: {}, execute: () => ({ ...text("ok"), usage: { output: 1000 } }) });
     pi.on("tool_result", ({ toolName }) => (toolName === "bash" ? { usage: { output: 2000 } } : undefined));
     pi.on("agent_start", () => pi.appendUsage({ kind: "x", provider: "p", model: "m", usage: { cost: { total: 2 } } }));`,
  );
  w.model.play([call("spend", {}), call("bash", { command: "true" })]);
  const rpc = new Rpc(w);
  await rpc.prompt("go");
  expect((await rpc.send("get_session_stats")).data).toMatchObject({ tokens: { output: 3030 }, cost: 2 });
});
