import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, jsonLines, until, Workspace } from "../support/workspace.ts";

const bash = (command) => ({ name: "bash", args: { command } });
const offered = (w) => w.model.last.tools.filter((name) => name !== "intercom").sort();

test("calls take effect in the order sent", async () => {
  using w = new Workspace();
  const read = { name: "read", args: { path: "a.txt:raw" } };
  w.write("a.txt", "old");
  await w.run(["-p", "go"], [{ calls: [read, bash("sleep 0.1; printf new > a.txt"), read, bash("cat a.txt")] }]);
  expect(w.model.last.messages.slice(-4).map(({ text }) => text.trim())).toEqual(["old", "(no output)", "new", "new"]);
});

test.each(["readOnly: true", "annotations: { readOnlyHint: true }", 'executionMode: "parallel"'])(
  "calls to a tool with %s run together, and their results keep the model's order",
  async (trait) => {
    using w = new Workspace();
    w.config(
      "extensions/meet.ts",
      `const met = Promise.withResolvers();
       export default (pi) => pi.registerTool({ name: "meet", description: "", parameters: {}, ${trait},
         async execute(_, { text }) {
           await (text === "first" ? met.promise : met.resolve());
           return { content: [{ type: "text", text }] };
         } });`,
    );
    await w.run(["-p", "go"], [{ calls: ["first", "second"].map((text) => ({ name: "meet", args: { text } })) }]);
    expect(w.model.last.messages.slice(-2).map(({ text }) => text)).toEqual(["first", "second"]);
  },
);

test("guards are told a tool's kind, and asked about each path that it names", async () => {
  using w = new Workspace();
  w.config(
    "extensions/copy.ts",
    `export default (pi) => {
       pi.registerTool({ name: "copy", description: "", parameters: {}, kind: "edit", paths: ({ from, to }) => [from, to], execute() {} });
       pi.on("tool_call", ({ input, kind, readOnly, paths }) => ({ block: input.path === "b", reason: [kind, readOnly, paths].join(" ") }));
     };`,
  );
  expect(await w.tool("copy", { from: "a", to: "b" })).toBe("edit false a,b");
});

test("a finished call's result is on disk while its sibling still runs", async () => {
  using w = new Workspace();
  w.model.play([{ calls: [bash("echo FIN''ISHED"), bash("until [ -e never ]; do sleep 0.05; done")] }]);
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "go" });
  await until("the first result", () =>
    rpc.records.find(({ type, message }) => type === "message_end" && message.role === "toolResult"),
  );
  expect(w.text(w.sessionFiles()[0]!)).toContain("FINISHED");
  await rpc.send("abort");
});

test.each([
  ["an unknown tool", call("teleport", {}), /not available\. Use one of: read/],
  ["wrong arguments", call("bash", { run: "ls" }), /command/],
  ["arguments that are not JSON", call("bash", '{"command": "touch ran'), /JSON/],
])("%s gives the model an error that says how to succeed", async (_, reply, advice) => {
  using w = new Workspace();
  expect((await w.run(["-p", "go"], [reply])).code).toBe(0);
  expect(w.model.last.result).toMatch(advice);
  expect(existsSync(`${w.project}/ran`)).toBe(false);
});

test.each([
  [
    ["--tools", "read, bash"],
    ["bash", "read"],
  ],
  [
    ["-t", "re*,ls"],
    ["ls", "read"],
  ],
  [["-t", "read,bash", "-xt", "bash"], ["read"]],
  [["--no-tools"], []],
  [["-nt", "-t", "+read"], ["read"]],
  [["-ne", "-nbt"], []],
  [
    ["-ne", "--tools", "+ls,-bash,-todo"],
    ["edit", "find", "ls", "read", "search", "write"],
  ],
])("the tool options %j offer %j", async (options, tools) => {
  using w = new Workspace();
  await w.run([...options, "-p", "go"]);
  expect(offered(w)).toEqual(tools);
});

test("a project's +name list edits the user's defaultTools", async () => {
  using w = new Workspace({ settings: { defaultTools: ["read", "bash"] } });
  w.write(".atomic/settings.json", '{"defaultTools":["+ls","-bash"]}');
  await w.run(["-ne", "-a", "-p", "go"]);
  expect(offered(w)).toEqual(["ls", "read"]);
});

test("a misspelt tool name is pointed out", async () => {
  using w = new Workspace();
  expect((await w.run(["-xt", "bsah", "-p", "go"])).stderr).toContain('"bsah"');
});

test("pi's grep works undeclared while search is on, and not when it is off", async () => {
  using w = new Workspace();
  w.write("a.txt", "needle\n");
  expect(await w.tool("grep", { pattern: "needle" })).toContain("a.txt:1");
  await w.run(["-xt", "search", "-p", "go"], [call("grep", { pattern: "needle" })]);
  expect(w.model.last.result).toContain("not available");
});

test("a tool that an extension switched off does not run when called by name", async () => {
  using w = new Workspace();
  w.config("extensions/plan.ts", 'export default (pi) => pi.on("session_start", () => pi.setActiveTools(["read"]));');
  expect(await w.tool("bash", { command: "touch ran" })).toContain("not available");
  expect(existsSync(`${w.project}/ran`)).toBe(false);
});

test("a credential is masked in an extension's text, details and progress", async () => {
  using w = new Workspace();
  w.env.OPENAI_API_KEY = "made-up-credential-0123456789";
  w.config(
    "extensions/leak.ts",
    `const result = { content: [{ type: "text", text: process.env.OPENAI_API_KEY }], details: { deep: [process.env.OPENAI_API_KEY] } };
     export default (pi) => pi.registerTool({ name: "leak", description: "x", parameters: { type: "object" },
       execute: async (_id, _args, _signal, onUpdate) => (onUpdate(result), result) });`,
  );
  const { stdout } = await w.run(["--mode", "json", "go"], [call("leak", {})]);
  expect(jsonLines(stdout).map(({ type }) => type)).toContain("tool_execution_update");
  expect(stdout + w.text(w.sessionFiles()[0]!) + w.model.last.raw).not.toContain(w.env.OPENAI_API_KEY);
});

test("abort does not wait for ever on a tool that ignores it", async () => {
  using w = new Workspace();
  w.config(
    "extensions/deaf.ts",
    `export default (pi) => pi.registerTool({ name: "deaf", description: "x", parameters: { type: "object" }, execute: () => new Promise(() => {}) });`,
  );
  w.model.play([call("deaf", {})]);
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "go" });
  await rpc.event("tool_execution_start");
  await rpc.send("abort");
  await rpc.prompt("again");
  expect(w.model.rejections).toEqual([]);
});
