import { expect, test } from "bun:test";
import { Workspace } from "../support/workspace.ts";
import { converse, dialog, editorHolds, open } from "./drive.ts";

function extension(w: Workspace, body: string): void {
  w.config("extensions/sample.ts", `export default function (pi) { ${body} }`);
}

test("an extension's dialogs give their answers, and the draft comes back", async () => {
  using w = new Workspace();
  extension(
    w,
    `pi.registerShortcut("Alt+Ctrl+K", { async handler({ ui }) {
      const answers = [
        await ui.select("Pick a colour", ["red", "green"]),
        await ui.confirm("Run this?", "rm -rf \\x1b[8mbuild\\x1b[0m\\r# harmless"),
        await ui.input("Your name", "Ada"),
        await ui.editor("Notes", "one"),
        await ui.select("Dismissed", ["a"]),
        await ui.confirm("Timed out", "", { timeout: 1 }),
      ];
      ui.notify(JSON.stringify(answers));
    } });`,
  );
  const t = await open(w);
  t.type("draft");
  t.press("ctrl+alt+k");
  const steps = [
    ["Pick a colour", "down", "enter"],
    ["Run this?", "n"],
    ["Your name", "b", "o", "enter"],
    ["Notes", "shift+enter", "2", "enter"],
    ["Dismissed", "escape"],
  ];
  const shown = [];
  for (const [title, ...keys] of steps) {
    shown.push(await dialog(t, title!));
    t.press(...keys);
  }
  await t.shows('["green",false,"bo","one\\n2",null,false]');
  expect(shown.slice(0, 4).join("\n")).toMatchSnapshot();
  await editorHolds(t, "draft");
});

test("a question waits for a pause in the writing, in the editor or in a dialog", async () => {
  using w = new Workspace();
  extension(
    w,
    `pi.on("session_start", (_event, { ui }) => {
      ui.onTerminalInput((data) => {
        if (data === "\\x7f") ui.confirm("Allow it?", "").then((yes) => ui.notify("answer " + yes));
      });
    });`,
  );
  const t = await open(w);
  // Only the least wait is checked, which load cannot shorten.
  const waitAfter = async (keys: string) => {
    const typedAt = performance.now();
    t.type(keys);
    await dialog(t, "Allow it?");
    return performance.now() - typedAt;
  };
  expect(await waitAfter("max\x7f")).toBeGreaterThan(650);
  t.press("n");
  await t.shows("answer false");
  await editorHolds(t, "ma");

  t.press("ctrl+l");
  await dialog(t, "Model");
  expect(await waitAfter("sx\x7f")).toBeGreaterThan(650);
  t.press("escape");
  await dialog(t, "Model", "❯ s");
});

test("questions that are asked at once are answered in their order", async () => {
  using w = new Workspace();
  extension(
    w,
    `pi.registerCommand("both", { async handler(_args, { ui }) {
      ui.notify(JSON.stringify(await Promise.all([ui.confirm("First?", ""), ui.confirm("Second?", "")])));
    } });`,
  );
  const t = await open(w);
  await t.submit("/both");
  await dialog(t, "First?");
  t.press("y");
  await dialog(t, "Second?");
  t.press("n");
  await t.shows("[true,false]");
});

test("/reload takes down what the old code showed, and runs the new", async () => {
  using w = new Workspace();
  extension(
    w,
    `pi.on("session_start", (_event, { ui }) => { ui.setStatus("s", "OLD-STATUS"); ui.setWidget("w", ["OLD-WIDGET"]); });
     pi.registerShortcut("ctrl+c", { handler() {} });`,
  );
  const t = await open(w);
  await t.shows(/OLD-WIDGET[\s\S]*OLD-STATUS/);
  await t.shows('"ctrl+c" is disabled');
  extension(
    w,
    `pi.on("session_start", (_event, { ui }) => ui.notify("NEW-NOTICE"));
    pi.registerCommand("greet", {
      getArgumentCompletions: () => [{ value: "world", label: "the world" }],
      handler: (who) => console.log("hello", who),
    });`,
  );
  await t.submit("/reload");
  await t.shows(/NEW-NOTICE[\s\S]*Reloaded/);
  await t.hides("OLD-");
  t.type("/greet ");
  await t.shows("the world");
  t.press("tab");
  await editorHolds(t, "/greet world");
  t.press("enter");
  await t.shows("· hello world");
});

test("a broken extension, a throwing command and a stray rejection are reported, and the app goes on", async () => {
  using w = new Workspace();
  w.config("extensions/broken.ts", "export default (");
  extension(
    w,
    `pi.registerCommand("fail", { handler() { throw new Error("on purpose"); } });
     pi.registerCommand("stray", { handler() { Promise.reject(new Error("left behind")); } });`,
  );
  const t = await open(w, [], { columns: 160 });
  await t.shows("broken.ts");
  await t.submit("/fail");
  await t.shows(/sample\.ts failed .*on purpose/);
  await t.submit("/stray");
  await t.shows(/sample\.ts failed .*left behind/);
  await converse(t, "still there?", "done");
});

test("a command can replace the session; the screen follows, and what was queued comes back", async () => {
  using w = new Workspace();
  extension(
    w,
    `pi.registerCommand("handoff", { handler: (_args, ctx) => ctx.newSession({ withSession: (next) => next.sendUserMessage("carried over") }) });`,
  );
  w.model.play([{ text: "old answer ".repeat(9), fault: "stall" }, { text: "new answer" }]);
  const t = await open(w);
  await t.submit("old prompt");
  await t.shows("old answer");
  await t.submit("still queued");
  await t.submit("/handoff");
  await t.shows("new answer");
  await editorHolds(t, "still queued");
  expect(t.screen()).not.toContain("old answer");
});

test("what an extension says of a move in the tree outlasts the redrawing", async () => {
  using w = new Workspace({ settings: { branchSummary: { skipPrompt: true } } });
  extension(w, `pi.on("session_tree", (_event, { ui }) => ui.notify("files restored"));`);
  const t = await open(w);
  await converse(t, "question", "done");
  t.press("escape", "escape", "up", "enter");
  await editorHolds(t, "question");
  await t.hides("done");
  expect(t.screen()).toContain("files restored");
});

test("a prompt that an extension is still reading shows as work, and Escape stops it", async () => {
  using w = new Workspace();
  extension(
    w,
    `const read = Promise.withResolvers();
    pi.on("input", ({ text }) => (text === "slow" ? read.promise : undefined));
    pi.on("agent_settled", ({ aborted }, { ui }) => ui.notify(aborted ? "was stopped" : "went through"));
    pi.registerShortcut("ctrl+alt+k", { handler: () => read.resolve() });`,
  );
  const t = await open(w);
  await t.submit("slow");
  await t.shows("esc to stop");
  t.press("escape", "ctrl+alt+k");
  await t.shows("was stopped");
  expect(w.model.requests).toEqual([]);
});
