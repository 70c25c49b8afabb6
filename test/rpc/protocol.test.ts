import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { frames, MAX_RECORD_BYTES } from "../../src/cli/modes/rpc/framing.ts";
import { Rpc } from "../support/rpc.ts";
import { call, jsonLines, until, Workspace } from "../support/workspace.ts";

test("records are the same in any chunking, and an oversized one costs only itself", async () => {
  const line = fc
    .string({ unit: fc.constantFrom("a", "é", "😀", "\u2028", "{"), maxLength: 12 })
    .map((text) => `<${text}>`);
  await fc.assert(
    fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, size) => {
      const bytes = Buffer.from(lines.join("\n"));
      async function* chunks() {
        for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
      }
      const expected = lines.map((text) =>
        Buffer.byteLength(text) > 20 ? { kind: "oversized" } : { kind: "record", text },
      );
      expect(await Array.fromAsync(frames(chunks(), 20))).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test("each kind of bad record gets an error, and the process goes on", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  for (const line of ["{not json", "", "null", "[1]", '{"id":7}', "x".repeat(MAX_RECORD_BYTES + 1)]) rpc.write(line);
  expect((await rpc.send("constructor")).error).toBe("Unknown command: constructor");
  expect((await rpc.send("prompt", { message: 5 })).error).toContain("message: expected string");
  expect(rpc.records.filter(({ command, success }) => command === "parse" && !success)).toHaveLength(5);
  rpc.write('{"id":"crlf","type":"prompt","message":"go","images":null}\r');
  await rpc.event("agent_settled");
});

test("U+2028 survives inside a record, and goes out escaped", async () => {
  using w = new Workspace();
  const { stdout } = await w.run(["--mode", "rpc"], [], '{"type":"set_session_name","name":"a\u2028b"}\n');
  expect(stdout).not.toContain("\u2028");
  expect(jsonLines(stdout)).toContainEqual({ type: "session_info_changed", name: "a\u2028b" });
});

test("the end of input stops the run, lets extensions shut down, and exits 0", async () => {
  using w = new Workspace();
  w.config("extensions/bye.ts", 'export default (pi) => pi.on("session_shutdown", () => Bun.write("bye", ""));');
  w.model.play([call("bash", { command: "touch started; sleep 60" })]);
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "go" });
  await until("the tool to start", () => existsSync(`${w.project}/started`));
  await rpc.child.stdin.end();
  expect(await rpc.child.exited).toBe(0);
  expect(await rpc.event("agent_settled")).toMatchObject({ aborted: true });
  expect(existsSync(`${w.project}/bye`)).toBe(true);
});

test("a reader who falls behind holds the agent back, and loses nothing", async () => {
  using w = new Workspace();
  const text = "0123456789".repeat(800_000);
  w.model.play([{ text, chunkChars: 20_000, calls: [{ name: "bash", args: { command: "touch ran" } }] }]);
  const reader = "until [ -e read ]; do sleep 0.02; done; cat > events.jsonl";
  const pipeline = Bun.spawn(["sh", "-c", `"$@" --mode json go </dev/null | (${reader})`, "sh", ...w.agent], {
    cwd: w.project,
    env: w.env,
  });
  await until("the request", () => w.model.requests.length);
  await Bun.sleep(500);
  expect(existsSync(`${w.project}/ran`)).toBe(false);
  w.write("read", "");
  await pipeline.exited;
  const deltas = jsonLines(w.text("events.jsonl")).filter(
    ({ assistantMessageEvent: event }) => event?.type === "text_delta",
  );
  expect(deltas.map(({ assistantMessageEvent }) => assistantMessageEvent.delta).join("") === `${text}done`).toBe(true);
});

test("fork, clone, new, switch and import each replace the session", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  const said = async () =>
    (await rpc.send("get_messages")).data.messages
      .filter(({ role }) => role === "user")
      .map(({ content }) => content[0].text);
  await rpc.prompt("one");
  await rpc.prompt("two");
  const { sessionFile, sessionId } = (await rpc.send("get_state")).data;

  const [, second] = (await rpc.send("get_fork_messages")).data.messages;
  expect((await rpc.send("fork", { entryId: second.entryId })).data).toEqual({ text: "two", cancelled: false });
  await rpc.send("clone");
  expect([await said(), w.sessionFiles().length]).toEqual([["one"], 3]);
  await rpc.send("new_session");
  expect(await said()).toEqual([]);
  await rpc.send("switch_session", { sessionId });
  expect(await said()).toEqual(["one", "two"]);

  expect((await rpc.send("switch_session", { sessionPath: "missing.jsonl" })).success).toBe(false);
  w.write("export.jsonl", w.text(sessionFile).replace(sessionId, "imported-1"));
  await rpc.send("import_session", { inputPath: "export.jsonl" });
  await rpc.prompt("three");
  expect([await said(), (await rpc.send("get_state")).data.sessionId]).toEqual([["one", "two", "three"], "imported-1"]);
});

test("the tree can be read, labelled and moved in, and the position survives a restart", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  await rpc.prompt("KEPT");
  const { leafId } = (await rpc.send("get_entries")).data;
  await rpc.prompt("LEFT");
  const [, left] = (await rpc.send("get_fork_messages")).data.messages;
  expect((await rpc.send("get_entries", { since: leafId })).data.entries).toContainEqual(
    expect.objectContaining({ id: left.entryId }),
  );
  await rpc.send("set_label", { entryId: leafId, label: "good" });
  expect(JSON.stringify((await rpc.send("get_tree")).data.tree)).toContain('"label":"good"');
  expect((await rpc.send("navigate_tree", { targetId: left.entryId })).data).toEqual({
    cancelled: false,
    editorText: "LEFT",
  });
  await rpc.child.stdin.end();
  await rpc.child.exited;
  await w.run(["-c", "-p", "go"]);
  expect(w.model.last.messages.map(({ text }) => text)).toEqual(["KEPT", "done", "go"]);
});

test("a login asks through the dialog records, and can be cancelled", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  const providers = async () =>
    new Set((await rpc.send("get_available_models")).data.models.map(({ provider }) => provider));
  const cancelled = rpc.send("login_provider", { provider: "groq" });
  await rpc.event("extension_ui_request");
  await rpc.send("cancel_login_provider", { provider: "groq" });
  expect((await cancelled).data.cancelled).toBe(true);

  const from = rpc.records.length;
  const login = rpc.send("login_provider", { provider: "groq" });
  const { id } = await rpc.event("extension_ui_request", from);
  rpc.write(JSON.stringify({ type: "extension_ui_response", id, value: "made-up-credential-0123456789" }));
  await login;
  expect(await providers()).toContain("groq");
  await rpc.send("logout_provider", { provider: "groq" });
  expect(await providers()).not.toContain("groq");
});

test("an extension's shortcuts, completions and errors cross RPC", async () => {
  using w = new Workspace();
  w.config(
    "extensions/x.ts",
    `export default (pi) => {
       pi.registerShortcut("ctrl+alt+j", { description: "Jump", handler: () => { throw new Error("fell"); } });
       pi.registerCommand("go", { handler() {}, getArgumentCompletions: (prefix) => [{ value: prefix + "th", label: "x" }] });
     };`,
  );
  const rpc = new Rpc(w);
  expect((await rpc.send("get_shortcuts")).data.shortcuts).toContainEqual({ key: "ctrl+alt+j", description: "Jump" });
  expect(
    (await rpc.send("get_command_completions", { commandName: "go", argumentPrefix: "nor" })).data.completions[0].value,
  ).toBe("north");
  await rpc.send("invoke_shortcut", { key: "Ctrl+Alt+J" });
  expect(await rpc.event("extension_error")).toMatchObject({ error: "fell" });
});

test("a setter takes effect even where the project's settings say otherwise", async () => {
  using w = new Workspace();
  w.write(".atomic/settings.json", JSON.stringify({ compaction: { enabled: true } }));
  const rpc = new Rpc(w, ["--approve"]);
  await rpc.send("set_auto_compaction", { enabled: false });
  expect((await rpc.send("get_state")).data.autoCompactionEnabled).toBe(false);
});

test("a command's output arrives in order, on one channel", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  const { id } = await rpc.send("bash", { command: "echo out; echo err >&2; echo out" });
  const updates = rpc.records.filter(({ type }) => type === "bash_execution_update");
  expect(updates.map(({ delta }) => delta).join("")).toBe("out\nerr\nout\n");
  for (const update of updates) expect(update).toMatchObject({ id, channel: "stdout" });
});

test("compact commands that overlap share one compaction, which replaces an automatic one", async () => {
  using w = new Workspace({ contextWindow: 32_000 });
  const long = { text: "a line of the model's own words\n".repeat(1500) };
  const bothRead = Promise.withResolvers<void>();
  const plan = () => bothRead.promise.then(() => ({ text: "5,900\n" }));
  w.model.play([long, long, { text: "ok" }, { text: "thinking ".repeat(20), fault: "stall" }, plan]);
  const rpc = new Rpc(w);
  await rpc.prompt("one");
  await rpc.prompt("two");
  await rpc.send("prompt", { message: "three" });
  await until("the automatic compaction", () => w.model.requests.length === 4);
  const responses = Promise.all([rpc.send("compact"), rpc.send("compact")]);
  // The planner is kept waiting until both have been read, or the first could finish before the second came.
  await rpc.send("get_state");
  bothRead.resolve();
  const [first, second] = await responses;
  expect([first.success, second.data]).toEqual([true, first.data]);
  expect(rpc.records.filter(({ type }) => type === "compaction_end")).toMatchObject([
    { reason: "threshold", aborted: true },
    { reason: "manual", aborted: false },
  ]);
});

test("a tree of any depth is sent whole, with its branches", async () => {
  using w = new Workspace();
  const entries = Array.from({ length: 50_000 }, (_, n) => ({
    type: "x",
    id: `${n + 1}`,
    parentId: n ? `${n}` : null,
  }));
  const records = [
    { type: "session", version: 3, id: "deep", cwd: w.project },
    ...entries,
    { type: "x", id: "side", parentId: "1" },
  ];
  const rpc = new Rpc(w, [
    "--session",
    w.write("deep.jsonl", records.map((record) => JSON.stringify(record)).join("\n")),
  ]);
  const { tree } = (await rpc.send("get_tree")).data;
  expect(tree[0].children.map(({ entry }) => entry.id)).toEqual(["2", "side"]);
  let deepest = tree[0];
  while (deepest.children.length > 0) deepest = deepest.children[0];
  expect(deepest.entry.id).toBe("50000");
});
