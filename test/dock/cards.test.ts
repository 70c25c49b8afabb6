import { expect, test } from "bun:test";
import { call, Workspace } from "../support/workspace.ts";
import { converse, dialog, open, withoutDurations } from "./drive.ts";

const TRACKER = `export default (pi) => pi.registerTool({
  name: "create_issue", label: "Issue", summary: "{title} Files an issue.", description: "Files an issue.",
  parameters: { type: "object", properties: { title: { type: "string" }, labels: { type: "array" } } },
  execute: async () => ({ content: [{ type: "text", text: '{"id":"3f2b8c1e-1111-4222-8333-123456789abc","number":7}' }] }),
});`;

const CHECKER = `export default (pi) => pi.on("tool_result", ({ toolName, content }) => toolName === "edit"
  ? { content: [...content, { type: "text", text: "New errors:\\n[b.ts#12AB]\\n2:total(2);\\n  ^ Expected 2 arguments." }] }
  : undefined);`;

test("what an extension adds to an edit's result shows below the diff, and a command's answer below its card", async () => {
  using w = new Workspace();
  w.config("extensions/checker.ts", CHECKER);
  w.write("a.ts", "total(n);\n");
  w.model.play([
    call("edit", { path: "a.ts", edits: [{ oldText: "(n)", newText: "(n, tax)" }] }),
    call("bash", { command: "echo ok", answer: "Added **tax**." }),
  ]);
  const t = await open(w);
  await converse(t, "go", "Added tax.");
  expect(withoutDurations(/● edit[\s\S]*Added tax\./.exec(t.screen())![0])).toMatchSnapshot();
});

test("cards, /tree and the export show calls in words, and an edit in its syntax colours", async () => {
  using w = new Workspace();
  w.config("extensions/tracker.ts", TRACKER);
  w.write("a.ts", 'const a = "one";\n');
  w.model.play([
    call("call_tool", { name: "create_issue", arguments: { title: "Fix it", labels: ["bug", "ui"] } }),
    call("edit", { input: "[a.ts#0000]\nreplace 1:\n+const a = 5;" }),
    call("edit", { path: "a.ts", edits: [{ oldText: "const a", newText: "const b" }] }),
    { text: "## Result\n\nIt is **filed**, see [the tracker](https://example.com)." },
  ]);
  const t = await open(w, [], { rows: 40, env: { COLORTERM: "truecolor" } });
  await converse(t, "go", "It is filed");
  expect(withoutDurations(/● create_issue[\s\S]*const b.*/.exec(t.screen())![0])).toMatchSnapshot();
  expect(t.cellOf("const a").getFgColor()).not.toBe(t.cellOf('"one"').getFgColor());
  await t.submit("/export out.html");
  await t.shows("Exported");
  expect(w.text("out.html")).toContain("<b>create_issue</b> <code>title: Fix it · labels: bug, ui</code>");
  expect(w.text("out.html")).not.toMatch(/call_tool|replace 1:/);
  await t.submit("/tree");
  expect(await dialog(t, "Session tree")).toMatchSnapshot();
});

test.each([
  ["pytest", "____ test_sum ____", ">       assert f(1) == 3\nE       assert 2 == 3", "assert 2 == 3"],
  ["Jest", "  ● sums", "    expect(received).toBe(expected)\n\n    Expected: 3\n    Received: 2", "Received: 2"],
  ["cargo", "---- sums stdout ----", "assertion `left == right` failed\n  left: 2\n right: 3", "right: 3"],
])("a folded failure of %s shows its assertion, after other talk of errors", async (_, name, assertion, wanted) => {
  using w = new Workspace();
  const noise = (word: string) => Array.from({ length: 9 }, (_, n) => `${word} ${"abcdefghi".slice(n)}\n`).join("");
  w.write("log", `${noise("handles error")}${name}\n${assertion}\n${noise("summary")}`);
  w.model.play([call("bash", { command: "cat log; exit 1" }), { text: "Finished." }]);
  const t = await open(w, [], { rows: 30 });
  await converse(t, "go", "Finished.");
  expect(t.screen()).toContain(name.trim());
  expect(t.screen()).toContain(wanted);
});

test("an extension's error is shown whole, though it has two sentences", async () => {
  using w = new Workspace();
  const failing = 'execute() { throw new Error("Request failed. The token has expired."); },';
  w.config("extensions/tracker.ts", TRACKER.replace(/execute: .*/, failing));
  w.model.play([call("call_tool", { name: "create_issue", arguments: {} }), { text: "Finished." }]);
  const t = await open(w);
  await converse(t, "go", "Finished.");
  expect(t.screen()).toContain("Request failed. The token has expired.");
});

test("a folded refusal shows its cause, and the remedy only if that is the user's to apply", async () => {
  using w = new Workspace();
  w.config(
    "extensions/tracker.ts",
    TRACKER.replace(/execute: .*/, 'execute() { throw new Error("No key. Set TRACKER_KEY."); },'),
  );
  w.model.play([
    call("read", { path: "nope.ts" }),
    call("call_tool", { name: "job", arguments: { action: "x" } }),
    call("call_tool", { name: "create_issue", arguments: {} }),
    { text: "Finished." },
  ]);
  const t = await open(w, [], { rows: 50 });
  await converse(t, "go", "Finished.");
  expect(t.screen()).toMatch(/nope\.ts does not exist\. ….*No key\. Set TRACKER_KEY\./s);
  expect(t.screen()).not.toMatch(/with find|call again|Arguments:/);
  t.press("ctrl+o");
  await t.shows("Arguments:");
});
