import { sanitizeLine } from "../../../render/sanitize.ts";
import { sliceColumns, spread, textWidth } from "../../../render/text/width.ts";
import type { TextStyle, Theme } from "../../../render/theme/theme.ts";
import { type ActionId, BROWSE_ACTIONS } from "../../keys/actions.ts";
import type { Keybindings } from "../../keys/keybindings.ts";
import { markCaret } from "../../screen/view.ts";
import type { KeyEvent, PasteEvent } from "../../terminal/input-event.ts";
import { hintRows } from "../../widgets/rows.ts";
import type { Block } from "../block.ts";
import type { PlacedRow } from "../block-list.ts";
import { type Direction, type Match, type MatchCount, Search } from "./search.ts";
import { repaint } from "./selection.ts";
import type { Viewport } from "./viewport.ts";

const MAX_QUERY_LENGTH = 200;
const LABEL = "  Find ";

/** Every other key is kept from the editor, which is out of the reader's mind. */
const PASSED_ON: readonly ActionId[] = [...BROWSE_ACTIONS, "app.suspend", "app.tools.expand"];

const HINTS = {
  "tui.altScreen.searchNext": "older",
  "tui.altScreen.searchPrevious": "newer",
  "tui.altScreen.searchClose": "close",
};
const OTHER_MATCH: TextStyle = { fg: "text", bg: "selectedBg", underline: true };
const CURRENT_MATCH: TextStyle = { fg: "searchMatchText", bg: "searchMatchBg", bold: true };

export interface SearchHost {
  theme: Theme;
  keys: Keybindings;
  toggle(block: Block): void;
  close(): void;
}

/** Incremental search: each key looks back from where the reader was. */
export class SearchBar {
  readonly #viewport: Viewport;
  readonly #host: SearchHost;
  /** Just below the rows that were in view. */
  readonly #origin: Match;
  readonly #actions = new Map<ActionId, () => void>([
    ["tui.altScreen.searchClose", () => this.#host.close()],
    ["tui.altScreen.searchNext", () => this.#step(-1)],
    ["tui.altScreen.searchPrevious", () => this.#step(1)],
    ["tui.editor.deleteCharBackward", () => this.#setQuery(this.#query.replace(/\P{M}\p{M}*$/u, ""))],
    ["tui.editor.deleteWordBackward", () => this.#setQuery(this.#query.replace(/\S*\s*$/, ""))],
    ["tui.editor.deleteToLineStart", () => this.#setQuery("")],
  ]);
  #query = "";
  #search: Search | undefined;
  #found: { match: Match; matchCount: MatchCount } | undefined;
  /** The query changed, and is looked for by the next frame: a burst of keys costs one search. */
  #stale = false;
  /** What was unfolded to show the current match. */
  #unfolded: Block | undefined;

  constructor(viewport: Viewport, host: SearchHost) {
    this.#viewport = viewport;
    this.#host = host;
    this.#origin = { ...viewport.blocks.move(viewport.top, viewport.height), column: 0 };
  }

  /** Whether the event was used up here. */
  handleInput(event: KeyEvent | PasteEvent): boolean {
    const { keys } = this.#host;
    const key = event.type === "key" ? event.key : "";
    const action = keys.find(key, [...this.#actions.keys()]);
    if (action) this.#actions.get(action)?.();
    else if (event.text !== undefined) this.#setQuery(this.#query + sanitizeLine(event.text));
    else return keys.find(key, PASSED_ON) === undefined;
    return true;
  }

  settle(): void {
    if (!this.#stale) return;
    this.#stale = false;
    this.#refold();
    this.#search = this.#query === "" ? undefined : new Search(this.#viewport.blocks, this.#query, this.#host.toggle);
    this.#go(this.#origin, -1);
  }

  /** A row's text with its matches marked. */
  mark(placed: PlacedRow, text: string): string {
    const { theme } = this.#host;
    const current = this.#found?.match;
    let marked = text;
    for (const spans of this.#search?.matchesAt(placed) ?? []) {
      const isCurrent =
        current?.block === placed.block && current.row === spans[0]?.row && current.column === spans[0].from;
      const style = isCurrent ? { ...CURRENT_MATCH, inverse: theme.getColorMode() === "none" } : OTHER_MATCH;
      const span = spans.find(({ row }) => row === placed.row);
      if (span) marked = repaint(marked, span.from, span.to, (plain) => theme.style(plain, style));
    }
    return marked;
  }

  render(width: number): string {
    const { theme } = this.#host;
    const missing = this.#query !== "" && !this.#found;
    const room = Math.max(1, width - LABEL.length - 1);
    const query = sliceColumns(this.#query, Math.max(0, textWidth(this.#query) - room));
    const field = theme.fg("accent", LABEL) + theme.fg(missing ? "error" : "text", query) + markCaret(" ");
    const count = theme.fg("muted", missing ? "no match" : describeCount(this.#found?.matchCount));
    const notes = [`${count}   ${this.#help()}`, count];
    const note = notes.find((text) => textWidth(field + text) < width);
    return note ? spread(field, note, width) : field;
  }

  #help(): string {
    const { theme, keys } = this.#host;
    const hints = Object.entries(HINTS).map(([action, label]) => [keys.text(action), label] as const);
    return hintRows(theme, hints, Number.POSITIVE_INFINITY).join("");
  }

  #setQuery(query: string): void {
    this.#query = query.slice(0, MAX_QUERY_LENGTH);
    this.#stale = true;
  }

  #step(direction: Direction): void {
    this.settle();
    this.#go(this.#found?.match ?? this.#origin, direction);
  }

  #go(origin: Match, direction: Direction): void {
    const search = this.#search;
    const match = search?.next(origin, direction);
    this.#found = search && match && { match, matchCount: search.matchCount(match) };
    if (!match) return;
    const block = this.#viewport.blocks.at(match.block);
    if (block !== this.#unfolded) this.#refold();
    if (block && match.folded) {
      this.#host.toggle(block);
      this.#unfolded = block;
    }
    this.#viewport.reveal(match);
  }

  /** A search leaves open only the fold at which it ends. */
  #refold(): void {
    if (this.#unfolded?.fold?.isOpen) this.#host.toggle(this.#unfolded);
    this.#unfolded = undefined;
  }
}

function describeCount(matchCount: MatchCount | undefined): string {
  if (!matchCount) return "";
  const total = `${matchCount.total}${matchCount.isPartial ? "+" : ""}`;
  return matchCount.place === undefined ? `${total} matches` : `${matchCount.place} of ${total}`;
}
