import type { ExtensionShortcut } from "../../../runtime/extensions/registry.ts";
import { ACTIONS, type ActionId, APP_ACTIONS, BROWSE_ACTIONS, EDITOR_ACTIONS } from "../../keys/actions.ts";
import { formatKey } from "../../keys/keybindings.ts";
import type { KeyEvent } from "../../terminal/input-event.ts";
import { hintRows } from "../../widgets/rows.ts";
import type { App } from "../app.ts";
import type { ActionRunner } from "./action-runner.ts";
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
export class KeyRouter {
  readonly #app: App;
  readonly #actions: ActionRunner;
  #leader: string | undefined;

  constructor(app: App, actions: ActionRunner) {
    this.#app = app;
    this.#actions = actions;
  }

  handle(event: KeyEvent): void {
    const { editor } = this.#app.editor;
    const leader = this.#leader;
    if (leader !== undefined) {
      this.#leader = undefined;
      this.#app.ui.screen.status.flash(undefined);
      this.#dispatch({ type: "key", key: `${leader} ${event.key}`, raw: "" });
    } else if (editor.claims(event)) {
      editor.handleInput(event);
    } else if (!this.#beginChord(event.key)) {
      this.#dispatch(event);
    }
  }

  get #shortcuts(): ExtensionShortcut[] {
    return usableShortcuts(this.#app.session.extensionHost.registry.shortcuts, this.#app.ui.keys);
  }

  #dispatch(event: KeyEvent): void {
    const { ui, editor, attempt } = this.#app;
    const shortcut = this.#shortcuts.find(({ key }) => key === event.key);
    const action = ui.keys.find(event.key, IN_REACH);
    if (shortcut) attempt(shortcut.run);
    else if (!action || !this.#actions.run(action)) editor.editor.handleInput(event);
  }

  #beginChord(leader: string): boolean {
    const { keys, theme, screen, terminal } = this.#app.ui;
    const ours = keys
      .chordsAfter(leader, IN_REACH)
      .map(({ key, id }) => ({ key, label: CHORD_LABELS[id] ?? ACTIONS[id].description }));
    const theirs = this.#shortcuts
      .filter(({ key }) => key.startsWith(`${leader} `))
      .map(({ key, description = "" }) => ({
        key: key.slice(leader.length + 1),
        label: description.replace(/ .*/, ""),
      }));
    const hints = [...ours, ...theirs].map(({ key, label }) => [formatKey(key), label.toLowerCase()] as const);
    if (hints.length === 0) return false;
    this.#leader = leader;
    const [row] = hintRows(theme, hints, terminal.columns);
    screen.status.flash(`${theme.fg("accent", formatKey(leader))}  ${row}`, CHORD_HINT_MS);
    return true;
  }
}
