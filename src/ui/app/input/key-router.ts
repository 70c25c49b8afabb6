import { ACTIONS, type ActionId, APP_ACTIONS, BROWSE_ACTIONS, EDITOR_ACTIONS } from "../../keys/actions.ts";
import { formatKey } from "../../keys/keybindings.ts";
import type { KeyEvent } from "../../terminal/input-event.ts";
import { hintRows } from "../../widgets/rows.ts";
import type { App } from "../app.ts";
import { usableShortcuts } from "./extension-shortcuts.ts";

/** What a key may mean while the editor has the focus. */
const IN_REACH: readonly ActionId[] = [...APP_ACTIONS, ...BROWSE_ACTIONS, ...EDITOR_ACTIONS];
const CHORD_HINT_MS = 60_000;

/** A word for each of the default chords, whose descriptions would not fit on one row. */
const CHORD_LABELS: Partial<Record<ActionId, string>> = {
  "app.palette": "palette",
  "app.model.select": "model",
  "app.thinking.select": "thinking",
  "app.message.copy": "copy",
  "tui.altScreen.search": "find",
};

/** Gives each key to an extension's shortcut, an action or the editor, and joins the two keys of a chord. */
export function keyRouter(app: App, runAction: (id: string) => boolean): (event: KeyEvent) => void {
  const { keys, theme, terminal } = app.ui;
  let leader: string | undefined;

  function dispatch(event: KeyEvent): void {
    const shortcut = usableShortcuts(app).find(({ key }) => key === event.key);
    const action = keys.find(event.key, IN_REACH);
    if (shortcut) app.attempt(shortcut.run);
    else if (!action || !runAction(action)) app.editor.editor.handleInput(event);
  }

  function beginChord(first: string): boolean {
    const ours = keys
      .chordsAfter(first, IN_REACH)
      .map(({ key, id }) => [key, CHORD_LABELS[id] ?? ACTIONS[id].description]);
    const theirs = usableShortcuts(app)
      .filter(({ key }) => key.startsWith(`${first} `))
      .map(({ key, description = "" }) => [key.slice(first.length + 1), description.replace(/ .*/, "")]);
    const hints = [...ours, ...theirs].map(([key = "", label = ""]) => [formatKey(key), label.toLowerCase()] as const);
    if (hints.length === 0) return false;
    leader = first;
    const [row] = hintRows(theme, hints, terminal.columns);
    app.flash(`${theme.fg("accent", formatKey(first))}  ${row}`, CHORD_HINT_MS);
    return true;
  }

  return (event) => {
    if (leader !== undefined) {
      const key = `${leader} ${event.key}`;
      leader = undefined;
      app.flash(undefined);
      dispatch({ type: "key", key, raw: "" });
    } else if (app.editor.editor.claims(event)) {
      app.editor.editor.handleInput(event);
    } else if (!beginChord(event.key)) {
      dispatch(event);
    }
  };
}
