import { sanitizeLine } from "../../../render/sanitize.ts";
import { sliceColumns, spread, textWidth } from "../../../render/text/width.ts";
import type { TextStyle } from "../../../render/theme/theme.ts";
import { type ActionId, BROWSE_ACTIONS } from "../../keys/actions.ts";
import { markCaret } from "../../screen/view.ts";
import type { KeyEvent, PasteEvent } from "../../terminal/input-event.ts";
import { hintRows } from "../../widgets/rows.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import type { Block } from "../block.ts";
import type { PlacedRow } from "../block-list.ts";
import { type Direction, type Match, Search } from "./search.ts";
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

/** Incremental search: each key looks back from where the reader was. */
export class SearchBar {
  /** Just below the rows that were in view. */
  private readonly origin: Match;
  private readonly actions = new Map<ActionId, () => void>([
    ["tui.altScreen.searchClose", () => this.close()],
    ["tui.altScreen.searchNext", () => this.step(-1)],
    ["tui.altScreen.searchPrevious", () => this.step(1)],
    ["tui.editor.deleteCharBackward", () => this.setQuery(this.query.replace(/\P{M}\p{M}*$/u, ""))],
    ["tui.editor.deleteWordBackward", () => this.setQuery(this.query.replace(/\S*\s*$/, ""))],
    ["tui.editor.deleteToLineStart", () => this.setQuery("")],
  ]);
  private query = "";
  private search: Search | undefined;
  private found: { match: Match; count: string } | undefined;
  /** The query changed, and is looked for by the next frame: a burst of keys costs one search. */
  private stale = false;
  /** What was unfolded to show the current match. */
  private unfolded: Block | undefined;

  constructor(
    private readonly viewport: Viewport,
    private readonly view: ViewContext,
    private readonly close: () => void,
  ) {
    this.origin = { ...viewport.blocks.move(viewport.top, viewport.height), column: 0 };
  }

  /** Whether the event was used up here. */
  handleInput(event: KeyEvent | PasteEvent): boolean {
    const { keys } = this.view;
    const key = event.type === "key" ? event.key : "";
    const action = keys.find(key, [...this.actions.keys()]);
    if (action) this.actions.get(action)?.();
    else if (event.text !== undefined) this.setQuery(this.query + sanitizeLine(event.text));
    else return keys.find(key, PASSED_ON) === undefined;
    return true;
  }

  settle(): void {
    if (!this.stale) return;
    this.stale = false;
    this.refold();
    this.search = this.query === "" ? undefined : new Search(this.viewport.blocks, this.query);
    this.go(this.origin, -1);
  }

  /** A row's text with its matches marked. */
  mark(placed: PlacedRow, text: string): string {
    const { theme } = this.view;
    const current = this.found?.match;
    let marked = text;
    for (const spans of this.search?.matchesAt(placed) ?? []) {
      const isCurrent =
        current?.block === placed.block && current.row === spans[0]?.row && current.column === spans[0].from;
      const style = isCurrent ? { ...CURRENT_MATCH, inverse: theme.getColorMode() === "none" } : OTHER_MATCH;
      const span = spans.find(({ row }) => row === placed.row);
      if (span) marked = repaint(marked, span.from, span.to, (plain) => theme.style(plain, style));
    }
    return marked;
  }

  render(width: number): string {
    const { theme, keys } = this.view;
    const missing = this.query !== "" && !this.found;
    const room = Math.max(1, width - LABEL.length - 1);
    const query = sliceColumns(this.query, Math.max(0, textWidth(this.query) - room));
    const field = theme.fg("accent", LABEL) + theme.fg(missing ? "error" : "text", query) + markCaret(" ");
    const count = theme.fg("muted", missing ? "no match" : (this.found?.count ?? ""));
    const hints = Object.entries(HINTS).map(([action, label]) => [keys.text(action), label] as const);
    const notes = [`${count}   ${hintRows(theme, hints, Number.POSITIVE_INFINITY)[0] ?? ""}`, count];
    const note = notes.find((text) => textWidth(field + text) < width);
    return note ? spread(field, note, width) : field;
  }

  private setQuery(query: string): void {
    this.query = query.slice(0, MAX_QUERY_LENGTH);
    this.stale = true;
  }

  private step(direction: Direction): void {
    this.settle();
    this.go(this.found?.match ?? this.origin, direction);
  }

  private go(origin: Match, direction: Direction): void {
    const search = this.search;
    const match = search?.next(origin, direction);
    this.found = search && match && { match, count: search.describe(match) };
    if (!match) return;
    const block = this.viewport.blocks.at(match.block);
    if (block !== this.unfolded) this.refold();
    if (block && match.folded) {
      this.viewport.blocks.toggle(block);
      this.unfolded = block;
    }
    this.viewport.reveal(match);
  }

  /** A search leaves open only the fold at which it ends. */
  private refold(): void {
    const { blocks } = this.viewport;
    if (this.unfolded && blocks.isOpen(this.unfolded)) blocks.toggle(this.unfolded);
    this.unfolded = undefined;
  }
}
