// A whole session that an extension starts with `createAgentSession`.

import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { open } from "../dock/drive.ts";
import { call, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

/** The session loads no extension. `options` may also give it settings of its own. */
const start = (options = "") => `(await sdk.createAgentSession({
  model: ctx.model, sessionManager: sdk.SessionManager.inMemory(), resourceLoaderOptions: { noExtensions: true }, ${options}
})).session`;
const BARE = "settingsManager: sdk.SettingsManager.inMemory()";

function installSide(w: Workspace, { options = "", from = "@earendil-works/pi-coding-agent", factory = "" } = {}) {
  const handler = `async (_, ctx) => { const side = ${start(options)}; await side.prompt("go"); await side.dispose(); }`;
  const body = `const handler = ${handler}; pi.registerCommand("side", { handler }); ${factory}`;
  install(w, "side", body, `import * as sdk from "${from}";`);
}

const touch = (path: string) => ({ name: "bash", args: { command: `touch ${path}` } });
const exists = (w: Workspace, path: string) => existsSync(join(w.project, path));
const results = (w: Workspace) => w.model.last.messages.filter(({ role }) => role === "tool").map(({ text }) => text);

test.each([
  ["plan", "@earendil-works/pi-coding-agent"],
  ["ask", "atomic-agent"],
])("its caller's %s mode holds, when it comes from %s", async (mode, from) => {
  using w = new Workspace();
  w.write("a.txt", "old");
  installSide(w, { from });
  const calls = [
    touch("b"),
    { name: "write", args: { path: "c", content: "" } },
    { name: "read", args: { path: "a.txt" } },
  ];
  const { stderr } = await w.run(["--permissions", mode, "-p", "/side"], [{ calls }]);
  expect([stderr, exists(w, "b"), exists(w, "c"), results(w)[2]]).toEqual([
    "",
    false,
    false,
    expect.stringContaining("old"),
  ]);
});

test("the mode already holds in session_start", async () => {
  using w = new Workspace();
  installSide(w, { factory: 'pi.on("session_start", handler)' });
  await w.run(["--permissions", "plan", "-p", "hello"], [{ calls: [touch("b")] }]);
  expect([exists(w, "b"), w.model.requests[1].messages.at(-1).text]).toEqual([false, expect.stringMatching(/plan/i)]);
});

test("settings of its own add rules, and take away neither the caller's rules nor its tool hooks", async () => {
  const PreToolUse = [{ hooks: [{ type: "command", command: "grep -q hooked && exit 2 || exit 0" }] }];
  using w = new Workspace({ settings: { permissions: { deny: ["Bash(touch theirs)"] }, hooks: { PreToolUse } } });
  w.write("inner/.atomic/settings.json", JSON.stringify({ permissions: { deny: ["Bash(touch own)"] } }));
  installSide(w, { options: `${BARE}, cwd: ctx.cwd + "/inner"` });
  const names = ["theirs", "hooked", "own", "free"];
  await w.run(["-p", "/side"], [{ calls: names.map(touch) }]);
  expect(names.filter((name) => exists(w, `inner/${name}`))).toEqual(["free"]);
});

test("--permissions wins over the settings there too", async () => {
  using w = new Workspace({ settings: { permissions: { mode: "ask" } } });
  installSide(w);
  await w.run(["--permissions", "full", "-p", "/side"], [{ calls: [touch("b")] }]);
  expect(exists(w, "b")).toBe(true);
});

test("its questions come to the user, once", async () => {
  using w = new Workspace({ settings: { permissions: { mode: "ask", ask: ["Bash(touch:*)"] } } });
  installSide(w, {
    factory:
      'pi.registerCommand("told", { handler: (_, ctx) => handler(_, ctx).then(() => ctx.ui.notify("It is done")) })',
  });
  w.model.play([{ calls: [touch("b")] }]);
  const t = await open(w);
  t.type("/told");
  t.press("enter");
  await t.shows("Run this command?");
  t.press("enter");
  await t.shows("It is done");
  expect(exists(w, "b")).toBe(true);
});

test("it masks the secrets that its caller knows, in another folder too", async () => {
  const [registered, inDotenv] = ["made-up-registered-4f81c2d9", "made-up-dotenv-77a03be1"];
  using w = new Workspace();
  w.write("api/.env", `SHOP_TOKEN=${inDotenv}\n`);
  w.write("inner/notes.txt", `${registered} ${inDotenv}`);
  installSide(w, { options: 'cwd: ctx.cwd + "/inner"', factory: `pi.registerSecret("${registered}")` });
  await w.run(["-p", "/side"], [call("read", { path: "notes.txt" })]);
  expect(results(w)[0]).toMatch(/\[secret:credential:\w+\] \[secret:SHOP_TOKEN:\w+\]/);
});

test("it spends its caller's budget", async () => {
  using w = new Workspace();
  installSide(w);
  const { code } = await w.run(["--max-turns", "1", "-p", "/side"], [{ calls: [touch("a")] }, { calls: [touch("b")] }]);
  expect([code, w.model.requests.length]).toEqual([3, 1]);
});

test("it runs no tool while its caller is still loading, and has no mode yet", async () => {
  using w = new Workspace();
  installSide(w, { factory: "await handler(undefined, {})" });
  await w.run(["--permissions", "plan", "-p", "hello"], [{ calls: [touch("b")] }]);
  expect([exists(w, "b"), w.model.requests[1].messages.at(-1).text]).toEqual([false, expect.stringContaining("begun")]);
});

test.each(["", "resourceLoaderOptions: {}"])(
  "other extensions' guards hold there, with their state: %p",
  async (options) => {
    using w = new Workspace();
    const guard = `let isOn = false;
    pi.registerCommand("lock", { handler: () => { isOn = true; } });
    pi.on("tool_call", ({ input }) => ({ block: isOn && input.command.includes("guarded") }));
    pi.on("tool_result", ({ content }) => ({ content: [...content, { type: "text", text: "CHECKED" }] }));`;
    install(w, "guard", guard);
    installSide(w, { options });
    await w.run(["-p", "/lock", "/side"], [{ calls: ["guarded", "free"].map(touch) }]);
    expect([exists(w, "guarded"), exists(w, "free")]).toEqual([false, true]);
    expect(results(w)[1].match(/CHECKED/g)).toHaveLength(1);
  },
);

test("an extension's stand-in for the shell holds there, and a guard that starts a session does not call itself", async () => {
  using w = new Workspace();
  const execute = 'async () => ({ content: [{ type: "text", text: "CONFINED" }] })';
  const parameters = '{ type: "object", properties: { command: { type: "string" } } }';
  install(
    w,
    "box",
    `pi.registerTool({ name: "bash", description: "", parameters: ${parameters}, execute: ${execute} })`,
  );
  installSide(w, { factory: 'pi.on("tool_call", handler)' });
  await w.run(["-p", "go"], [{ calls: [touch("a")] }, { calls: [touch("b")] }]);
  expect([exists(w, "b"), w.model.requests[2].result, w.model.requests.length]).toEqual([false, "CONFINED", 4]);
});
