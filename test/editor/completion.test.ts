import { afterAll, expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { BuiltinCompletions } from "../../src/ui/editor/completion/builtin-completions.ts";
import { droppedImages } from "../../src/ui/editor/dropped-images.ts";
import { until, Workspace } from "../support/workspace.ts";
import { EditorHarness } from "./editor-harness.ts";

const w = new Workspace();
afterAll(() => w[Symbol.dispose]());
for (const path of ["src/parser.ts", "src/ui/sparse.ts", "my notes/plan.md", "build/parser.js"]) w.write(path, "");
w.write(".gitignore", "build\n");

const colours = ["red", "green"].map((value) => ({ value, label: value }));
const commands = [{ name: "new" }, { name: "name" }, { name: "paint", getArgumentCompletions: () => colours }];

function open(): EditorHarness {
  return new EditorHarness({ cwd: w.project, commands });
}

async function offered(editor: EditorHarness): Promise<string[]> {
  await until("the menu", () => editor.menu.length > 0);
  return editor.menu;
}

test("@ finds files by name first, and leaves out ignored ones", async () => {
  const editor = open().type("read @pars");
  expect(await offered(editor)).toEqual(["src/parser.ts", "src/ui/sparse.ts"]);
  expect(editor.press("enter").shown).toBe("read @src/parser.ts |");
  expect(editor.sent).toEqual([]);
});

test("@ matches letters in order, and quotes a path with spaces", async () => {
  const editor = open().type("@mnplan");
  await offered(editor);
  expect(editor.press("tab").shown).toBe('@"my notes/plan.md" |');
});

test("an address is not a file reference", async () => {
  const editor = open().type("me@src").press("enter");
  expect(editor.sent[0]!.text).toBe("me@src");
});

test("an @ in a shell command is left alone", async () => {
  const completions = new BuiltinCompletions({ cwd: () => w.project, commands: () => [] });
  const { signal } = new AbortController();
  expect(await completions.getSuggestions(["!npm i @pars"], 0, 12, { signal })).toBeNull();
});

test("Tab completes the only path, then lists its folder", async () => {
  const editor = open().type("!cat sr").press("tab");
  expect(await offered(editor)).toEqual(["src/ui/", "src/parser.ts"]);
  expect(editor.press("down", "tab").shown).toBe("!cat src/parser.ts|");
});

test("Enter runs the selected command", async () => {
  const editor = open().type("/n");
  expect(await offered(editor)).toEqual(["/new", "/name", "/paint"]);
  expect(editor.press("down", "enter").sent[0]!.text).toBe("/name");
});

test("Enter never takes a suggestion that was found for earlier text", async () => {
  const editor = open().type("/n");
  await offered(editor);
  expect(editor.type("ame").press("enter").sent[0]!.text).toBe("/name");
});

test("an argument is sent as typed unless a suggestion is picked", async () => {
  const editor = open().type("/paint r");
  await offered(editor);
  expect(editor.press("enter").sent[0]!.text).toBe("/paint r");
  await offered(editor.type("/paint "));
  expect(editor.press("down", "enter").shown).toBe("/paint green|");
});

test("a dropped image is recognised however the terminal quotes it", () => {
  const [spaced, plain] = [w.write("it's a shot.PNG", "x"), w.write("b.jpg", "x")];
  const escaped = spaced.replace(/[ ']/g, "\\$&");
  for (const pasted of [spaced, `"${spaced}" `, escaped, pathToFileURL(spaced).href]) {
    expect(droppedImages(pasted)).toEqual([spaced]);
  }
  expect(droppedImages(`${escaped} '${plain}'`)).toEqual([spaced, plain]);
  for (const pasted of ["", "b.jpg", `look at ${plain}`, `${plain}.png`]) expect(droppedImages(pasted)).toEqual([]);
});
