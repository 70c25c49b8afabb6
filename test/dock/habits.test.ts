import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { nearestWord } from "../../src/ui/widgets/nearest-word.ts";
import { call, Workspace } from "../support/workspace.ts";
import { converse, dialog, editorHolds, lastPrompts, open } from "./drive.ts";

test("/help, /status and /cost print, /clear starts afresh, and a typo is offered the nearest command", async () => {
  using w = new Workspace();
  w.model.play([{ text: "first answer" }]);
  const t = await open(w);
  await converse(t, "question", "first answer");
  await t.submit("/help");
  await t.shows("Refer to a file");
  expect(
    t
      .rows()
      .slice(1, 10)
      .join("\n")
      .replace(/ *[│┃]$/gm, ""),
  ).toMatchSnapshot();
  await t.submit("/status");
  await t.shows(/Folder +~\/project.*Cost/s);
  const status = /· Version.*Cost.*?$/ms.exec(t.screen())![0].replace(/ *[│┃]$/gm, "");
  expect(status.replace(/(Id|File) .*(\n {4,}.*)*/g, "$1").replace(/\d[\d,.]*/g, "0")).toMatchSnapshot();
  await t.submit("/clear");
  await t.shows("Started a new session");
  await t.submit("/cost");
  await t.shows(/Tokens +0 in, 0 out/);
  await t.submit("/comapct the tests");
  await t.shows("There is no /comapct. Did you mean /compact?");
  await editorHolds(t, "/comapct the tests");
  expect(w.model.requests).toHaveLength(1);
});

test.each([
  ["modle", "model"],
  ["Model", "model"],
  ["resumee", "resume"],
  ["tmp", undefined],
  ["usr", undefined],
])("the nearest command to %s is %s", (typed, expected) => {
  expect(nearestWord(typed, ["model", "resume", "run", "tree", "undo"])).toBe(expected);
});

test("/help and /init work in print mode", async () => {
  using w = new Workspace();
  expect((await w.run(["-p", "/help"])).stdout).toMatch(/^\/compact \[focus\] +Free space/m);
  expect((await w.run(["-p", "/init be brief"], [{ text: "Written." }])).stdout).toBe("Written.\n");
  expect(lastPrompts(w).at(-1)).toMatch(/AGENTS\.md.*be brief$/s);
});

test("Ctrl+R finds a prompt of an earlier session, and the draft stays in the history", async () => {
  using w = new Workspace();
  await w.run(["-p", "fix the parser\nand its tests"], [{ text: "ok" }]);
  w.model.play([{ text: "the answer" }]);
  const t = await open(w);
  await converse(t, "rename the lexer", "the answer");
  t.type("half a draft");
  t.press("ctrl+r");
  expect(await dialog(t, "Earlier prompts", "fix the parser")).toMatchSnapshot();
  t.type("pars");
  t.press("enter");
  await editorHolds(t, "fix the parser\nand its tests");
  t.press("up", "up");
  await editorHolds(t, "half a draft");
});

test("after Escape, Enter on an empty editor sends what was held", async () => {
  using w = new Workspace();
  w.model.play([call("bash", { command: "echo started; sleep 20" }), { text: "changed course" }]);
  const t = await open(w, ["go"]);
  await t.shows("│ started");
  await t.submit("only one test");
  await t.shows("after this step");
  t.press("escape");
  await t.shows("enter to send");
  await t.hides("to stop");
  t.press("enter");
  await t.shows("changed course");
  expect(lastPrompts(w).at(-1)).toBe("only one test");
});

test("the status row says when an extension waits for the user", async () => {
  using w = new Workspace();
  w.config(
    "extensions/gate.js",
    `export default (pi) => pi.on("tool_call", async (_e, { ui }) => void (await ui.confirm("Allow?", "")));`,
  );
  w.model.play([call("bash", { command: "true" }), { text: "finished" }]);
  const t = await open(w, ["go"]);
  await t.shows("? Waiting for your answer");
  t.press("y");
  await t.shows("finished");
  await t.hides("Waiting for your answer");
});

test("todos are one live checklist, which a resumed session shows again, and git does not see them", async () => {
  using w = new Workspace();
  await Bun.$`git init -q`.cwd(w.project);
  const titles = ["Read the parser", "Fix the \x1b[2Jbug", "Run the tests"];
  const ids: string[] = [];
  const steps = [
    ...titles.map((title) => () => call("todo", { action: "create", title })),
    () => call("todo", { action: "update", id: ids[0], status: "done" }),
    () => call("todo", { action: "claim", id: ids[1] }),
    () => ({ text: "Under way." }),
  ];
  w.model.play(({ result }) => {
    ids.push(...(result?.match(/TODO-\w+/) ?? []));
    return steps.shift()!();
  });
  const checklist = (t) => t.until("the checklist", () => /^ ✓ Read.*\n.*\n.*(?=\n ─+\n ❯)/m.exec(t.screen())?.[0]);
  const t = await open(w, ["go"]);
  await t.shows("Under way.");
  const live = await checklist(t);
  expect(live).toMatchSnapshot();
  t.press("ctrl+d");
  await t.exited;
  expect(await checklist(await open(w, ["-c"]))).toBe(live);
  expect(await Bun.$`git status --short -uall`.cwd(w.project).text()).toBe("");
});

test("/rewind and /fork offer to restore the files, and the session that was left can redo that", async () => {
  using w = new Workspace();
  const write = (path) => call("write", { path, content: "new\n" });
  w.model.play([write("a.txt"), { text: "Made a." }, write("b.txt"), { text: "Made b." }]);
  const exists = (path) => existsSync(`${w.project}/${path}`);
  const t = await open(w);
  await converse(t, "first", "Made a.");
  await converse(t, "second", "Made b.");

  await t.submit("/rewind");
  expect(await dialog(t, "Go back to before")).toMatchSnapshot();
  t.press("down", "enter");
  await dialog(t, "Restore the files", "a.txt");
  t.press("y");
  await editorHolds(t, "first");
  expect([exists("a.txt"), exists("b.txt")]).toEqual([false, false]);
  t.press("ctrl+u");
  await t.submit("/redo");
  await t.shows("Redone.");

  await t.submit("/fork");
  await dialog(t, "Fork from a prompt");
  t.press("enter");
  expect(await dialog(t, "Restore the files")).toMatchSnapshot();
  t.press("y");
  await editorHolds(t, "second");
  expect([exists("a.txt"), exists("b.txt")]).toEqual([true, false]);
  t.press("ctrl+u");
  await t.submit("/resume");
  await dialog(t, "Resume a session", "fork");
  t.press(/›.*fork/.test(t.screen()) ? "down" : "left", "enter");
  await t.shows("Resumed the session");
  await t.submit("/redo");
  await t.shows("Redone.");
  expect(w.text("b.txt")).toBe("new\n");
});
