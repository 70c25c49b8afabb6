import { expect, test } from "bun:test";
import { Workspace } from "../support/workspace.ts";
import { addModels, converse, dialog, editorHolds, fakeProgram, lastPrompts, launch, open } from "./drive.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==",
  "base64",
);

test("the first screen shows what was loaded, the editor and the footer", async () => {
  using w = new Workspace({ contextWindow: 200_000 });
  w.write(".git/HEAD", "ref: refs/heads/main\n");
  w.config("prompts/review.md", "Review $1");
  const t = await open(w, ["--name", "Parser work"]);
  await t.shows("context");
  expect(t.screen().slice(t.screen().indexOf("   Prompts"))).toMatchSnapshot();
  expect(t.title).toBe("atomic · Parser work");

  w.write(".git/HEAD", "ref: refs/heads/fix/crlf\n");
  await t.shows("~/project · fix/crlf · Parser work");
  t.type("/revie");
  await t.shows("› /review");
  expect(t.rows().slice(-7).join("\n")).toMatchSnapshot();
});

test("keys typed during start-up are kept, and the real cursor sits at the caret", async () => {
  using w = new Workspace();
  const t = launch(w);
  t.type("early 日本");
  await editorHolds(t, "early 日本");
  t.press("left");
  await t.until("the cursor", () => Bun.deepEquals(t.cursor, t.locate("本")));
});

test("a long paste is folded, and sent whole only on Enter", async () => {
  using w = new Workspace();
  const t = await open(w);
  const text = Array.from({ length: 300 }, (_, line) => `줄 ${line} 👩‍💻`).join("\n");
  t.paste(text);
  await editorHolds(t, "[paste #1 · 300 lines]");
  expect(w.model.requests).toHaveLength(0);
  t.press("enter");
  await t.shows("done");
  expect(lastPrompts(w)).toEqual([text]);
});

test("a dropped image goes with the prompt, and a broken one is refused by name", async () => {
  using w = new Workspace();
  w.config("models.json", w.text(`${w.agentDir}/models.json`).replace('"maxTokens"', '"input":["text","image"],$&'));
  const t = await open(w, [], { columns: 120 });
  t.paste(w.write("broken.png", "not a picture"));
  await t.shows("broken.png was not attached");
  t.press("ctrl+u");
  t.paste(`'${w.write("my shot.png", PIXEL)}'`);
  t.press("enter");
  await t.shows("done");
  expect(lastPrompts(w)[0]).toContain("[image #1]");
  expect(w.model.last.raw).toContain(`data:image/png;base64,${PIXEL.toString("base64")}`);
});

test("Ctrl+V attaches the clipboard's picture, or else pastes its text", async () => {
  using w = new Workspace();
  const paste = 'case "$*" in *image/png) cat picture;; *) printf "copied words";; esac';
  w.write("picture", PIXEL);
  const t = await open(w, [], { env: { ...fakeProgram(w, "wl-paste", paste), WAYLAND_DISPLAY: "none" } });
  t.press("ctrl+v");
  await t.shows("scripted-1 cannot see images");
  w.write("picture", "");
  t.press("ctrl+v");
  await editorHolds(t, "[image #1] copied words");
});

test("! sends a command's output to the model, !! does not, and Escape stops one", async () => {
  using w = new Workspace();
  const t = await open(w);
  await t.submit("!echo shared-$((1+1))");
  await t.shows("shared-2");
  await t.submit("!!echo private-$((1+2)); sleep 60");
  await t.shows("private-3");
  t.press("escape");
  await t.shows(/stopped|cancelled/i);
  await converse(t, "well?", "done");
  expect(w.model.last.raw).toContain("shared-2");
  expect(w.model.last.raw).not.toContain("private");
  expect(t.screen().match(/shared-2/g)).toHaveLength(1);
});

test("a prompt on the command line is sent, and is never a shell command", async () => {
  using w = new Workspace();
  const t = await open(w, ["!touch ran"]);
  await t.shows("done");
  expect(lastPrompts(w)).toEqual(["!touch ran"]);
});

test("a mistyped command, or one with words that it would drop, is queried, and sent as text if it is entered again", async () => {
  using w = new Workspace();
  const t = await open(w);
  await t.submit("/zzz");
  await t.shows("There is no command /zzz");
  await editorHolds(t, "/zzz");
  t.press("enter");
  await t.shows("done");
  expect(lastPrompts(w)).toEqual(["/zzz"]);

  await t.submit("/exit codes are wrong");
  await t.shows("/exit takes no arguments");
  t.press("enter");
  await t.until("the second request", () => w.model.requests.length === 2);
  expect(lastPrompts(w)).toEqual(["/zzz", "/exit codes are wrong"]);
});

test("Ctrl+G edits the draft in an external editor, and a failed one keeps it", async () => {
  using w = new Workspace();
  const script = 'grep -q edited "$2" && { : > "$2"; exit 1; }; printf " and $1\\r\\n" >> "$2"';
  const t = await open(w, [], { env: { ...fakeProgram(w, "ed it", script), EDITOR: '"ed it" edited' } });
  t.type("typed");
  t.press("ctrl+g");
  await editorHolds(t, "typed and edited");
  const before = t.output.length;
  t.press("ctrl+g");
  await t.until("the screen to come back", () => t.output.slice(before).includes("\x1b[?1049h"));
  t.type("!");
  await editorHolds(t, "typed and edited!");
});

test("chords and the palette show their keys, and follow keybindings.json", async () => {
  using w = new Workspace();
  w.config("keybindings.json", { "app.session.new": "ctrl+x n", "app.nonsense": "f1" });
  w.model.play([{ text: "the answer" }]);
  const t = await open(w);
  await t.shows('"app.nonsense"');
  await converse(t, "question", "the answer");
  t.press("ctrl+x");
  await t.shows("p palette · m model");
  t.press("y");
  await t.until("the copy", () => t.clipboard === "the answer");

  t.type("draft");
  t.press("ctrl+x", "p");
  expect((await dialog(t, "Commands")).replace(/1\/\d\d/, "1/NN")).toMatchSnapshot();
  t.type("hotk");
  t.press("enter");
  await t.shows(/ctrl\+x m +Choose a model/);
  await editorHolds(t, "draft");
  t.press("ctrl+u");
  await t.submit("/changelog");
  await t.shows("Changelog");
});

test("a click moves the caret or takes a suggestion; in a list it selects, and two choose", async () => {
  using w = new Workspace();
  addModels(w);
  const t = await open(w);
  t.type("漢字 three");
  await editorHolds(t, "漢字 three");
  t.click(t.locate("three"));
  t.type("two ");
  await editorHolds(t, "漢字 two three");

  t.press("ctrl+c");
  t.type("/mo");
  await t.shows("/scoped-models");
  t.click(t.locate("/model [search]"));
  await t.shows("❯ /model");
  t.press("enter");
  await dialog(t, "Model");
  t.click(t.locate("deep-thinker"));
  await dialog(t, "Model", "› deep-thinker");
  t.mouse("wheelUp", t.locate("deep-thinker"));
  await dialog(t, "Model", "› scripted-1");
  t.click(t.locate("quick-mini"), 2);
  await t.shows("Using scripted/quick-mini");
});
