// The ACP SDK's own client, in the place of an editor.

import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import * as acp from "@agentclientprotocol/sdk";
import { Family } from "../subagents/support.ts";
import { call, header, until, Workspace } from "../support/workspace.ts";

async function openEditor(w, answer = (options) => options[0].optionId, args = [], readBuffer = undefined) {
  const child = w.spawn(["--mode", "acp", ...args]);
  const updates = [];
  const toAgent = new WritableStream({
    async write(bytes) {
      await child.stdin.write(bytes);
      await child.stdin.flush();
    },
  });
  const { agent } = acp
    .client({ name: "editor" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", ({ params }) => ({
      outcome: { outcome: "selected", optionId: answer(params.options) },
    }))
    .onRequest("fs/read_text_file", async ({ params }) => ({ content: await readBuffer(params.path) }))
    .connect(acp.ndJsonStream(toAgent, child.stdout));
  const clientCapabilities = { fs: { readTextFile: readBuffer !== undefined } };
  await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities });
  const place = { cwd: w.project, mcpServers: [] };
  return {
    agent,
    updates,
    place,
    text: (kind = "agent_message_chunk") =>
      updates.flatMap((update) => (update.sessionUpdate === kind ? update.content.text : [])).join(""),
    prompt: (sessionId, text) => agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }),
    async quit() {
      await child.stdin.end();
      return child.exited;
    },
  };
}

test("an edit, a cancellation and a reload", async () => {
  using w = new Workspace();
  const path = w.write("a.txt", "one\ntwo\n");
  w.model.play([
    call("read", { path: "a.txt" }),
    ({ result }) => call("edit", { input: `${header(result)}\nreplace 2..2:\n+2` }),
    { text: "Edited." },
    { text: "stalling ".repeat(20), fault: "stall" },
  ]);
  const editor = await openEditor(w);
  const { sessionId } = await editor.agent.request("session/new", editor.place);
  expect(await editor.prompt(sessionId, "change it")).toEqual({ stopReason: "end_turn" });
  const edited = expect.objectContaining({
    status: "completed",
    content: [{ type: "diff", path, oldText: "one\ntwo\n", newText: "one\n2\n" }],
    locations: [{ path, line: 2 }],
  });
  expect(editor.updates).toContainEqual(edited);
  expect([w.text("a.txt"), editor.text()]).toEqual(["one\n2\n", "Edited."]);

  const stalled = editor.prompt(sessionId, "and then?");
  await until("the stream", () => editor.text().includes("stalling"));
  await editor.agent.notify("session/cancel", { sessionId });
  expect(await stalled).toEqual({ stopReason: "cancelled" });
  expect(await editor.quit()).toBe(0);

  const again = await openEditor(w);
  expect((await again.agent.request("session/list", { cwd: w.project })).sessions).toMatchObject([
    { sessionId, title: "change it" },
  ]);
  await again.agent.request("session/load", { sessionId, ...again.place });
  expect(again.text("user_message_chunk")).toBe("change itand then?");
  expect(again.updates).toContainEqual(edited);
  await again.prompt(sessionId, "go on");
  expect(w.model.last.raw).toContain("Edited.");
  expect(w.model.rejections).toEqual([]);
});

test.each([
  [0, true],
  [1, false],
])("a guard's confirmation is a permission request: option %d", async (choice, runs) => {
  using w = new Workspace();
  w.config(
    "extensions/gate.ts",
    'export default (pi) => pi.on("tool_call", async (_, { ui }) => ({ block: !(await ui.confirm("Run?", "Really")) }));',
  );
  w.model.play([call("bash", { command: "touch ran" })]);
  const editor = await openEditor(w, (options) => options[choice].optionId);
  await editor.prompt((await editor.agent.request("session/new", editor.place)).sessionId, "go");
  expect(existsSync(`${w.project}/ran`)).toBe(runs);
});

test("models are a choice, commands are offered, mentions are attached, and /trust loads the project", async () => {
  using w = new Workspace();
  const models = [{ id: "scripted-1" }, { id: "other" }];
  w.config("models.json", {
    providers: { scripted: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
  });
  w.config("prompts/review.md", "Review $1");
  w.write("AGENTS.md", "PROJECT_RULES");
  const editor = await openEditor(w);
  const { sessionId, configOptions } = await editor.agent.request("session/new", editor.place);
  expect(configOptions[0]).toMatchObject({ category: "model", currentValue: "scripted/scripted-1" });
  await editor.agent.request("session/set_config_option", { sessionId, configId: "model", value: "scripted/other" });

  const resource = { uri: `file://${w.project}/a%20b.ts`, text: "UNSAVED postgres://me:tiger@db" };
  await editor.agent.request("session/prompt", {
    sessionId,
    prompt: [
      { type: "text", text: "see" },
      { type: "resource", resource },
    ],
  });
  expect(w.model.last.raw).toMatch(/"model":"other"/);
  expect(w.model.last.messages[0]!.text).toMatch(/^see \S+a b\.ts\n.*UNSAVED postgres:..me:\[secret:/s);
  expect(editor.updates.findLast(({ availableCommands }) => availableCommands).availableCommands).toContainEqual(
    expect.objectContaining({ name: "review" }),
  );

  expect([editor.text().includes("/trust"), w.model.last.raw.includes("PROJECT_RULES")]).toEqual([true, false]);
  await editor.prompt(sessionId, "/trust");
  await editor.prompt(sessionId, "/review x");
  expect(w.model.last.system).toContain("PROJECT_RULES");
  expect(w.model.last.messages.at(-1)!.text).toBe("Review x");
});

test("the editor's MCP servers are connected, with their values taken literally", async () => {
  using w = new Workspace();
  const editor = await openEditor(w);
  const env = [{ name: "VALUE", value: "!echo $HOME" }];
  const server = {
    name: "from editor",
    command: "sh",
    args: ["-c", `printenv VALUE > ${w.project}/tmp; mv ${w.project}/tmp ${w.project}/seen`],
    env,
  };
  await editor.prompt(
    (await editor.agent.request("session/new", { cwd: w.project, mcpServers: [server] })).sessionId,
    "go",
  );
  await until("the server to start", () => existsSync(`${w.project}/seen`));
  expect(w.text("seen")).toBe("!echo $HOME\n");
});

test("failures reach the editor in our own words", async () => {
  using w = new Workspace();
  w.model.play([{ error: { status: 401, message: "invalid api key" } }]);
  const editor = await openEditor(w);
  const { sessionId } = await editor.agent.request("session/new", editor.place);
  await expect(editor.prompt(sessionId, "go")).rejects.toThrow("invalid api key");
  rmSync(`${w.agentDir}/models.json`);
  await expect(editor.agent.request("session/new", editor.place)).rejects.toMatchObject({ code: -32000 });
});

test("a cancellation is reported to every prompt that is waiting", async () => {
  using w = new Workspace();
  w.model.play([{ text: "stalling ".repeat(20), fault: "stall" }]);
  const editor = await openEditor(w);
  const { sessionId } = await editor.agent.request("session/new", editor.place);
  const first = editor.prompt(sessionId, "one");
  await until("the stream", () => editor.text().includes("stalling"));
  const second = editor.prompt(sessionId, "two");
  await editor.agent.request("session/list", { cwd: w.project });
  await editor.agent.notify("session/cancel", { sessionId });
  expect(await Promise.all([first, second])).toEqual([{ stopReason: "cancelled" }, { stopReason: "cancelled" }]);
});

test("a safety block ends the turn as a refusal, and is not sent again", async () => {
  using w = new Workspace();
  w.model.play(() => ({ error: { status: 403, message: "misalignment_policy_violation" } }));
  const { agent, place } = await openEditor(w);
  const { sessionId } = await agent.request("session/new", place);
  const { stopReason } = await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "go" }] });
  expect([stopReason, w.model.requests.length]).toEqual(["refusal", 1]);
});

test("a prompt that reaches a limit is not reported as cancelled", async () => {
  using w = new Workspace();
  w.model.play([call("bash", { command: "true" })]);
  const editor = await openEditor(w, undefined, ["--max-turns", "1"]);
  const { sessionId } = await editor.agent.request("session/new", editor.place);
  expect(await editor.prompt(sessionId, "go")).toEqual({ stopReason: "max_turn_requests" });
  expect(await editor.prompt(sessionId, "go on")).toEqual({ stopReason: "end_turn" });
});

test("a file with unsaved changes is neither read nor changed until the user agrees", async () => {
  using w = new Workspace();
  w.write("a.txt", "saved\n");
  const answers = ["reject", "reject", "allow"];
  const answer = () => {
    if (answers.length === 1) w.write("a.txt", "typed\n");
    return answers.shift();
  };
  const results = [];
  const after = (reply) => (request) => results.push(request.result) && reply;
  w.model.play([
    call("write", { path: "a.txt", content: "ours" }),
    after(call("read", { path: "a.txt:1-1" })),
    after(call("read", { path: "a.txt" })),
    after({ text: "done" }),
  ]);
  const editor = await openEditor(w, answer, [], () => "typed\n");
  await editor.prompt((await editor.agent.request("session/new", editor.place)).sessionId, "go");
  const refusal = expect.stringContaining("unsaved changes in the user's editor");
  expect(results).toEqual([refusal, refusal, expect.stringContaining("typed")]);
});

test("if the editor does not answer about a file, the user is asked before it is changed", async () => {
  using w = new Workspace();
  w.write("a.txt", "saved\n");
  w.model.play([call("edit", { input: "append to a.txt:\n+ours" })]);
  const editor = await openEditor(
    w,
    () => "reject",
    [],
    () => new Promise(() => {}),
  );
  await editor.prompt((await editor.agent.request("session/new", editor.place)).sessionId, "go");
  expect([w.text("a.txt"), w.model.last.result]).toEqual(["saved\n", expect.stringContaining("may have unsaved")]);
}, 30_000);

test("a buffer that only lags behind the disk, or differs in its line ends, raises no question", async () => {
  using w = new Workspace();
  w.write("a.txt", "\uFEFFone\r\ntwo\r\n");
  w.model.play([
    call("read", { path: "a.txt" }),
    ({ result }) => call("edit", { input: `${header(result)}\nreplace 2..2:\n+2` }),
    call("read", { path: "a.txt" }),
  ]);
  const editor = await openEditor(
    w,
    () => "reject",
    [],
    () => "one\ntwo",
  );
  await editor.prompt((await editor.agent.request("session/new", editor.place)).sessionId, "go");
  expect(w.text("a.txt")).toEndWith("one\r\n2\r\n");
  expect(JSON.stringify(editor.updates)).not.toContain("unsaved");
});

test("each file of a change to several is fetched from the editor a few times, and a BOM is no change", async () => {
  using w = new Workspace();
  const names = Array.from({ length: 12 }, (_, index) => `f${index}.txt`);
  for (const name of names) w.write(name, "\uFEFFold\n");
  const hunks = names.map((name) => `*** Update File: ${name}\n@@\n-old\n+new\n`);
  w.model.play([call("edit", { input: `*** Begin Patch\n${hunks.join("")}*** End Patch` })]);
  let fetches = 0;
  const readBuffer = () => ++fetches && "\uFEFFold\n";
  const editor = await openEditor(w, () => "reject", [], readBuffer);
  await editor.prompt((await editor.agent.request("session/new", editor.place)).sessionId, "go");
  expect(fetches).toBeLessThanOrEqual(2 * names.length);
  expect(w.text("f11.txt")).toEndWith("new\n");
});

test("a subagent may work outside the project, and is still kept from a file with unsaved changes", async () => {
  using w = new Family();
  const cwd = `${w.home}/other`;
  w.write(`${cwd}/a.txt`, "saved\n");
  const parent = [call("subagent", { agent: "scout", task: "look", cwd }), call("subagent", { action: "wait" })];
  w.model.play(w.script(parent, ({ result }) => (result ? { text: "REPORT" } : call("read", { path: "a.txt" }))));
  const editor = await openEditor(w, undefined, [], () => "typed\n");
  await editor.prompt((await editor.agent.request("session/new", editor.place)).sessionId, "go");
  expect(w.children.at(-1)?.result).toContain("unsaved changes in the user's editor");
});
