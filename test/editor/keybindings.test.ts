import { expect, test } from "bun:test";
import { ACTIONS, APP_ACTIONS } from "../../src/ui/keys/actions.ts";
import { Keybindings } from "../../src/ui/keys/keybindings.ts";
import { normalizeChord } from "../../src/ui/keys/keybindings-file.ts";
import { Workspace } from "../support/workspace.ts";

function load(content: string | object) {
  using w = new Workspace();
  const keys = new Keybindings();
  const problems = keys.load(w.config("keybindings.json", content)).map(({ message }) => message);
  return { keys, problems };
}

test("every default is spelled as the terminal's input is", () => {
  const defaults = Object.values(ACTIONS).flatMap(({ keys }) => keys);
  expect(defaults.map(normalizeChord)).toEqual(defaults);
});

test("the manual lists every action with its defaults", async () => {
  const manual = await Bun.file(`${import.meta.dir}/../../docs/keybindings.md`).text();
  for (const [id, { keys, description }] of Object.entries(ACTIONS)) {
    expect(manual).toContain(`| \`${id}\` | ${keys.map((key) => `\`${key}\``).join(", ")} | ${description} |`);
  }
});

test("a binding replaces the defaults, and an empty list unbinds", () => {
  const { keys, problems } = load({ "app.model.select": ["F2", "Ctrl+X  K"], "app.exit": [] });
  expect(problems).toEqual([]);
  expect([keys.keysOf("app.model.select"), keys.keysOf("app.exit")]).toEqual([["f2", "ctrl+x k"], []]);
});

test("a file with a BOM, CRLF, comments and pi's early ids loads cleanly", () => {
  const { keys, problems } = load('\ufeff{\r\n// mine\r\n"cursorUp": "Ctrl + P", "expandTools": "alt+ctrl+e",\r\n}');
  expect(problems).toEqual([]);
  expect([keys.keysOf("tui.editor.cursorUp"), keys.keysOf("app.tools.expand")]).toEqual([["ctrl+p"], ["ctrl+alt+e"]]);
});

test("a wrong id or key is named, and the rest still applies", () => {
  const { keys, problems } = load({ "app.exitt": "f1", "app.clear": "control-c", "app.palette": "f3" });
  expect(problems).toEqual([expect.stringContaining('"app.exitt"'), expect.stringContaining('"control-c"')]);
  expect([keys.keysOf("app.clear"), keys.keysOf("app.palette")]).toEqual([["ctrl+c"], ["f3"]]);
});

test("broken JSON is reported with its line, and the defaults hold", () => {
  const { keys, problems } = load('{\n"app.exit" "f1"}');
  expect(problems).toEqual([expect.stringContaining("line 2")]);
  expect(keys.keysOf("app.exit")).toEqual(["ctrl+d"]);
});

test("the user's binding beats a default on the same key, the leader included", () => {
  const { keys } = load({ "app.session.new": "ctrl+l", "app.message.copy": "ctrl+x" });
  expect(keys.find("ctrl+l", APP_ACTIONS)).toBe("app.session.new");
  expect(keys.chordsAfter("ctrl+x", APP_ACTIONS)).toEqual([]);
});
