import { sanitizeLine } from "../../../render/sanitize.ts";
import { sliceColumns, spread, textWidth } from "../../../render/text/width.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import { markCaret } from "../../screen/view.ts";
import type { KeyEvent, PasteEvent } from "../../terminal/input-event.ts";
import type { Block } from "../block.ts";
import type { PlacedRow } from "../block-list.ts";
import { type Direction, type Match, Search } from "./search.ts";
import { repaint } from "./selection.ts";
import type { Viewport } from "./viewport.ts";

const MAX_QUERY_LENGTH = 200;
const LABEL = "  Find ";
const HELP = "↑ older · ↓ newer · esc close";

const STEPS: Record<string, Direction> = { enter: -1, up: -1, "ctrl+p": -1, "shift+enter": 1, down: 1, "ctrl+n": 1 };
const DELETIONS: Record<string, RegExp> = {
  backspace: /\P{M}\p{M}*$/u,
  "ctrl+w": /\S*\s*$/,
  "alt+backspace": /\S*\s*$/,
  "ctrl+u": /.*/,
};

/** Incremental search: each key looks back from where the reader was. */
export class SearchBar {
  readonly #viewport: Viewport;
  readonly #theme: Theme;
  readonly #toggle: (block: Block) => void;
  /** Just below the rows that were in view. */
  readonly #origin: Match;
  #query = "";
  #search: Search | undefined;
  #current: Match | undefined;
  /** The query changed, and is looked for by the next frame: a burst of keys costs one search. */
  #stale = false;
  /** What was unfolded to show the current match. */
  #unfolded: Block | undefined;

  constructor(viewport: Viewport, theme: Theme, toggle: (block: Block) => void) {
    this.#viewport = viewport;
    this.#theme = theme;
    this.#toggle = toggle;
    this.#origin = { ...viewport.blocks.move(viewport.top, viewport.height), column: 0 };
  }

  /** Whether the event meant something here. */
  handleInput(event: KeyEvent | PasteEvent): boolean {
    const step = event.type === "key" ? STEPS[event.key] : undefined;
    const deletion = event.type === "key" ? DELETIONS[event.key] : undefined;
    if (step) {
      this.settle();
      this.#go(this.#current ?? this.#origin, step);
    } else if (deletion || event.text !== undefined) {
      const query = deletion ? this.#query.replace(deletion, "") : this.#query + sanitizeLine(event.text ?? "");
      this.#query = query.slice(0, MAX_QUERY_LENGTH);
      this.#stale = true;
    }
    return Boolean(step || deletion) || event.text !== undefined;
  }

  settle(): void {
    if (!this.#stale) return;
    this.#stale = false;
    this.#refold();
    const toggle = (block: Block): void => {
      this.#toggle(block);
      this.#unfolded = block.fold?.isOpen ? block : undefined;
    };
    this.#search = this.#query === "" ? undefined : new Search(this.#viewport.blocks, this.#query, toggle);
    this.#go(this.#origin, -1);
  }

  /** A row's text with its matches marked. */
  mark(placed: PlacedRow, text: string): string {
    const theme = this.#theme;
    let marked = text;
    for (const spans of this.#search?.matchesAt(placed) ?? []) {
      const current = this.#current;
      const isCurrent =
        current?.block === placed.block && current.row === spans[0]?.row && current.column === spans[0].from;
      const style = isCurrent
        ? ({
            fg: "searchMatchText",
            bg: "searchMatchBg",
            bold: true,
            inverse: theme.getColorMode() === "none",
          } as const)
        : ({ fg: "text", bg: "selectedBg", underline: true } as const);
      const span = spans.find(({ row }) => row === placed.row);
      if (span) marked = repaint(marked, span.from, span.to, (plain) => theme.style(plain, style));
    }
    return marked;
  }

  render(width: number): string {
    const theme = this.#theme;
    const missing = this.#query !== "" && !this.#current;
    const room = Math.max(1, width - LABEL.length - 1);
    const query = sliceColumns(this.#query, Math.max(0, textWidth(this.#query) - room));
    const field = theme.fg("accent", LABEL) + theme.fg(missing ? "error" : "text", query) + markCaret(" ");
    const note = missing ? "no match" : HELP;
    return textWidth(field) + note.length < width ? spread(field, theme.fg("dim", note), width) : field;
  }

  #go(origin: Match, direction: Direction): void {
    this.#current = this.#search?.next(origin, direction);
    if (this.#current) this.#viewport.reveal(this.#current);
  }

  /** Half a word matches much that the whole word will not. */
  #refold(): void {
    if (this.#unfolded?.fold?.isOpen) this.#toggle(this.#unfolded);
    this.#unfolded = undefined;
  }
}
