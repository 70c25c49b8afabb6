import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dialog, open } from "../dock/drive.ts";
import { call, Workspace } from "../support/workspace.ts";

test("ask mode shows each command and diff, and a refusal reaches the model", async () => {
  using w = new Workspace();
  w.write("a.txt", "one\ntwo\n");
  const edit = call("edit", { path: "a.txt", oldText: "two", newText: "three" });
  w.model.play([call("bash", { command: "git init -q && touch x" }), edit, { text: "finished" }]);
  const t = await open(w);
  await t.submit("/permissions");
  expect(await dialog(t, "Permissions")).toMatchSnapshot();
  t.press("down", "down", "enter");
  await t.shows("ask mode");
  await t.submit("go");
  expect(await dialog(t, "Run this command?")).toMatchSnapshot();
  t.press("n");
  const change = await dialog(t, "Change a.txt?");
  expect(change.replace(/Edit\(.*/g, "Edit(…)")).toMatchSnapshot();
  expect([w.model.last.result, w.text("a.txt")]).toEqual([expect.stringContaining("refused"), "one\ntwo\n"]);
  t.press("y");
  await t.shows("finished");
  expect([existsSync(`${w.project}/x`), w.text("a.txt")]).toEqual([false, "one\nthree\n"]);
});

test("a plan is sent back, edited and approved, and then the work starts", async () => {
  using w = new Workspace();
  const plans = [{ text: "1. Write x" }, { text: "1. Write x\n2. Test it" }];
  w.model.play([...plans, call("write", { path: "x", content: "made" }), { text: "finished" }]);
  const t = await open(w);
  await t.submit("/plan add x");
  expect(await dialog(t, "Start on this plan?")).toMatchSnapshot();
  t.press("down", "down", "down", "enter");
  await dialog(t, "What should change?");
  t.type("add a test");
  t.press("enter");
  await dialog(t, "Start on this plan?", "Test it");
  expect(w.model.last.raw).toContain("sent the plan back: add a test");
  t.press("down", "down", "enter");
  await dialog(t, "Edit the plan");
  t.type(" twice");
  t.press("enter");
  await dialog(t, "Start on this plan?", "Test it twice");
  t.press("enter");
  await t.shows("finished");
  expect([w.text("x"), w.model.last.raw.includes("Test it twice")]).toEqual(["made", true]);
  expect(t.rows().slice(-3).join()).not.toContain("plan mode");
});

test("a question hides no character of a command, be it a rule's or a hook's", async () => {
  const ask = `echo '{"hookSpecificOutput":{"permissionDecision":"ask"}}'`;
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: ask }] }] };
  using w = new Workspace({ settings: { hooks, permissions: { mode: "ask" } } });
  w.model.play([call("bash", { command: "echo \x1b[0;1m \x1b]0;$(a)\x07\u2028#\u00a0\u200b;b\r\nc" })]);
  const shown = "echo ␛[0;1m ␛]0;$(a)␇<U+2028>#<U+00A0><U+200B>;b␍";
  const t = await open(w);
  await t.submit("go");
  expect(await dialog(t, "Run bash?")).toContain(shown);
  t.press("y");
  expect(await dialog(t, "Run this command?")).toContain(shown);
});
