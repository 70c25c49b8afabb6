// A modal prompt editor. Escape enters normal mode; there, a second Escape interrupts the agent as usual.

import { matchesKey, truncateToWidth } from "@earendil-works/pi-tui";
import { CustomEditor } from "atomic-agent/pi";
import type { ExtensionAPI } from "atomic-agent/plugin";

const [LEFT, RIGHT, UP, DOWN] = ["\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"] as const;
const [LINE_START, LINE_END, KILL_LINE, DELETE] = ["\x01", "\x05", "\x0b", "\x1b[3~"] as const;
const [WORD_LEFT, WORD_RIGHT, KILL_WORD, UNDO] = ["\x1bb", "\x1bf", "\x1bd", "\x1f"] as const;

/** Each command is the keys that do the same in the ordinary editor. */
const COMMANDS = new Map<string, string[]>(
  Object.entries({
    ...{ h: [LEFT], j: [DOWN], k: [UP], l: [RIGHT], b: [WORD_LEFT], w: [WORD_RIGHT], 0: [LINE_START], $: [LINE_END] },
    ...{ x: [DELETE], D: [KILL_LINE], dw: [KILL_WORD], dd: [LINE_START, KILL_LINE], u: [UNDO] },
  }),
);
const INSERTS = new Map<string, string[]>(
  Object.entries({ i: [], a: [RIGHT], I: [LINE_START], A: [LINE_END], C: [KILL_LINE] }),
);

class VimEditor extends CustomEditor {
  #inserting = true;
  #pending = "";

  override handleInput(data: string): void {
    if (this.#inserting && matchesKey(data, "escape") && !this.isShowingAutocomplete()) this.#inserting = false;
    else if (this.#inserting || !/^[ -~]$/.test(data)) super.handleInput(data);
    else this.#run(this.#pending + data);
  }

  #run(command: string): void {
    this.#pending = command === "d" ? command : "";
    this.#inserting = INSERTS.has(command);
    for (const key of COMMANDS.get(command) ?? INSERTS.get(command) ?? []) super.handleInput(key);
  }

  override render(width: number): string[] {
    const [border = "", ...rest] = super.render(width);
    return [truncateToWidth(`${this.#inserting ? "INSERT" : "NORMAL"} ${border}`, width, ""), ...rest];
  }
}

export default function vimEditor(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, ctx) =>
    ctx.ui.setEditorComponent((tui, theme, keys) => new VimEditor(tui, theme, keys)),
  );
}
