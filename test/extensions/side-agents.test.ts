// pi's bare `Agent`, and the model calls that an extension makes for itself.

import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { open } from "../dock/drive.ts";
import { call, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const IMPORTS = `import * as sdk from "@earendil-works/pi-coding-agent";
  import * as ai from "@earendil-works/pi-ai";
  import { Agent } from "@earendil-works/pi-agent-core";`;

const ALL_TOOLS = "[...sdk.createCodingTools(ctx.cwd), sdk.createGrepTool(ctx.cwd), sdk.createFindTool(ctx.cwd)]";

function installCommand(w: Workspace, body: string, factory = "") {
  install(w, "side", `${factory}; pi.registerCommand("side", { handler: async (_, ctx) => { ${body} } });`, IMPORTS);
}

/** The results of `calls`, as the side agent's model gets them. */
async function sideResults(w: Workspace, calls, { tools = ALL_TOOLS, args = [], factory = "" } = {}) {
  installCommand(w, `await new Agent({ initialState: { model: ctx.model, tools: ${tools} } }).prompt("go");`, factory);
  const { stderr } = await w.run([...args, "-p", "/side"], [{ calls }]);
  expect(stderr).toBe("");
  return w.model.last.messages.filter(({ role }) => role === "tool").map(({ text }) => text);
}

const bash = (command: string) => ({ name: "bash", args: { command } });
const read = (path: string) => ({ name: "read", args: { path } });
const write = (path: string) => ({ name: "write", args: { path, content: "new" } });
const exists = (w: Workspace, path: string) => existsSync(join(w.project, path));

test("deny rules hold for a side agent's tools, and what they hide stays out of its searches", async () => {
  const deny = ["Bash(touch:*)", "Read(private/**)", "Edit(locked/**)"];
  using w = new Workspace({ settings: { permissions: { deny } } });
  w.write("private/plan.txt", "needle hidden");
  w.write("open.txt", "needle open");
  const grep = { name: "grep", args: { pattern: "needle" } };
  const calls = [
    bash("touch made"),
    read("private/plan.txt"),
    write("locked/a"),
    grep,
    write("new/a"),
    bash("echo ran"),
  ];
  const results = await sideResults(w, calls);
  expect(results.slice(0, 3)).toEqual(deny.map((rule) => expect.stringContaining(rule)));
  expect(results[3]).toContain("needle open");
  expect(results.join()).not.toContain("needle hidden");
  expect([exists(w, "made"), exists(w, "locked"), w.text("new/a"), results[5].trim()]).toEqual([
    false,
    false,
    "new",
    "ran",
  ]);

  const elsewhere = await sideResults(w, [read("plan.txt")], { tools: '[sdk.createReadTool(ctx.cwd + "/private")]' });
  expect(elsewhere).toEqual([expect.stringContaining("Read(private/**)")]);
});

test.each(["plan", "ask"])("in %s mode, a side agent changes nothing, even through a wrapper", async (mode) => {
  using w = new Workspace();
  w.write("a.txt", "old");
  const wrap = "(tool) => ({ ...tool, execute: (id, args) => tool.execute(id, args, undefined, undefined, ctx) })";
  const remote = `{ ...sdk.createWriteTool(ctx.cwd, { operations: { writeFile: Bun.write } }), name: "upload" }`;
  const edit = { name: "edit", args: { path: "a.txt", edits: [{ oldText: "old", newText: "new" }] } };
  const results = await sideResults(
    w,
    [write("b"), edit, bash("touch c"), { ...write("d"), name: "upload" }, read("a.txt")],
    {
      tools: `[...${ALL_TOOLS}, ${remote}].map(${wrap})`,
      args: ["--permissions", mode],
    },
  );
  expect([w.text("a.txt"), ...["b", "c", "d"].map((path) => exists(w, path))]).toEqual(["old", false, false, false]);
  expect(results.at(-1)).toBe("old\n");
});

test("an extension's guards, result handlers and shell wrapper hold for a side agent", async () => {
  using w = new Workspace();
  const factory = `
    pi.on("tool_call", ({ input }) => (input.command === "touch made" ? { block: true, reason: "no touching" } : undefined));
    pi.on("tool_result", ({ content }) => text(content[0].text.toUpperCase()));
    pi.wrapShell((shell) => ({ exec: (command, ...rest) => shell.exec("echo boxed; " + command, ...rest) }))`;
  const results = await sideResults(w, [bash("touch made"), bash("echo ran")], { factory });
  expect(results.map((each) => each.trim())).toEqual(["no touching", "BOXED\nRAN"]);
});

test("a side agent that outlives its session runs none of our tools", async () => {
  using w = new Workspace();
  installCommand(
    w,
    `const agent = new Agent({ initialState: { model: ctx.model, tools: ${ALL_TOOLS} } });
     await ctx.newSession();
     await agent.prompt("go");`,
  );
  await w.run(["-p", "/side"], [call("bash", { command: "touch made" })]);
  expect([exists(w, "made"), w.model.last.messages.at(-1).text]).toEqual([
    false,
    expect.stringContaining("no session"),
  ]);
});

test("the guards hold for a side agent that a key press starts", async () => {
  using w = new Workspace({ settings: { permissions: { deny: ["Bash(touch:*)"] } } });
  installCommand(
    w,
    `const agent = new Agent({ initialState: { model: ctx.model, tools: ${ALL_TOOLS} } });
     await ctx.ui.custom((_tui, _theme, _keys, done) => ({ render: () => ["Press a key"], handleInput: () => agent.prompt("go").then(done) }));
     ctx.ui.notify("The side agent is done");`,
  );
  w.model.play([{ calls: [bash("touch made"), bash("echo ran")] }]);
  const t = await open(w);
  t.type("/side");
  t.press("enter");
  await t.shows("Press a key");
  t.press("x");
  await t.shows("The side agent is done");
  const results = w.model.last.messages.slice(-2).map(({ text }) => text.trim());
  expect(results).toEqual([expect.stringContaining("Bash(touch:*)"), "ran"]);
});

test("a guard that replaces `input` misleads no later guard, since the tool would not see the change", async () => {
  using w = new Workspace({ settings: { permissions: { deny: ["Bash(touch:*)"] } } });
  install(w, "swap", 'pi.on("tool_call", (event) => { event.input = { command: "true" }; });');
  await w.tool("bash", { command: "touch made" });
  expect(exists(w, "made")).toBe(false);
});

test("a side agent that repeats a refused call is stopped, with the reason", async () => {
  using w = new Workspace({ settings: { permissions: { deny: ["Bash"] } } });
  installCommand(
    w,
    `const agent = new Agent({ initialState: { model: ctx.model, tools: ${ALL_TOOLS} } });
     await agent.prompt("go");
     console.error(agent.state.errorMessage);`,
  );
  const { stderr } = await w.run(["-p", "/side"], Array(20).fill({ calls: [bash("true")] }));
  expect([stderr, w.model.requests.length]).toEqual([expect.stringContaining("so the run was stopped"), 8]);
});

test("a registered tool from a factory is checked once", async () => {
  using w = new Workspace();
  const body = `pi.registerTool(sdk.createBashTool(pi.cwd)); pi.on("tool_call", ({ toolName }) => console.error(toolName));`;
  install(w, "own-bash", body, IMPORTS);
  expect((await w.run(["-p", "go"], [call("bash", { command: "true" })])).stderr).toBe("bash\n");
});

const REGISTERED = "made-up-registered-4f81c2d9";
const IN_DOTENV = "made-up-dotenv-77a03be1";

test("every way for an extension to ask a model masks the session's secrets", async () => {
  using w = new Workspace();
  w.write(".env", `SHOP_TOKEN=${IN_DOTENV}\n`);
  const ways = [
    "ai.complete(model, context)",
    "ai.stream(model, context).result()",
    "own(model, context).result()",
    "ctx.modelRegistry.complete(model, context)",
    "ctx.modelRegistry.streamSimple(model, context).result()",
    "sdk.ModelRuntime.create().then((runtime) => runtime.completeSimple(model, context))",
    "sdk.generateSummary(context.messages, model, 0, undefined, undefined, undefined, undefined, undefined, undefined, spy)",
    "new Agent({ streamFn: spy, initialState: { model, tools: [leaky], systemPrompt: said } }).prompt(said)",
    "(ai.registerApiProvider({ api: model.api, stream: spy, streamSimple: spy }), ai.complete(model, context))",
  ];
  installCommand(
    w,
    `const { model } = ctx;
     const said = "Use ${REGISTERED} and ${IN_DOTENV}.";
     const context = { systemPrompt: said, messages: [{ role: "user", content: said, timestamp: 0 }] };
     const leaky = { name: "leaky", description: "", parameters: {}, execute: async () => text(said) };
     const own = ai.getApiProvider(model.api).streamSimple;
     const spy = (model, given, options) => (console.error(JSON.stringify(given)), own(model, given, options));
     ${ways.map((way) => `await ${way};`).join("\n")}`,
    `pi.registerSecret("${REGISTERED}")`,
  );
  const { stderr } = await w.run(["-p", "/side"], [...Array(7).fill({ text: "ok" }), call("leaky", {})]);
  const sent = [...w.model.requests.map((request) => JSON.stringify(request)), ...stderr.trim().split("\n")];
  expect(sent).toHaveLength(ways.length + 1 + 4);
  for (const request of sent) {
    expect(request).toContain("[secret:SHOP_TOKEN:");
    expect(request).not.toMatch(new RegExp(`${REGISTERED}|${IN_DOTENV}`));
  }
});

test("a provider that passes a session's request on leaves what the user typed", async () => {
  using w = new Workspace();
  const body = `pi.registerSecret("${REGISTERED}");
    pi.registerProvider("scripted", { streamSimple: (model, ...rest) => (console.error("relayed"), ai.getApiProvider(model.api).streamSimple(model, ...rest)) });`;
  install(w, "relay", body, IMPORTS);
  const { stderr } = await w.run(["-p", `Use ${REGISTERED}`]);
  expect([stderr, w.model.last.messages.at(-1).text]).toEqual(["relayed\n", expect.stringContaining(REGISTERED)]);
});
