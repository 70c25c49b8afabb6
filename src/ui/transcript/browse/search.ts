import { contentOf, type Line } from "../../../render/text/line.ts";
import { textWidth } from "../../../render/text/width.ts";
import type { Block } from "../block.ts";
import { type BlockList, comparePositions, type Position } from "../block-list.ts";

/** The cells that a match covers on one row. */
export interface Span {
  row: number;
  from: number;
  to: number;
}

export interface Match extends Position {
  column: number;
}

export type Direction = -1 | 1;

/** What laying out Markdown may add or take away. */
const MARKUP = /[\s*_~`#>|\\[\]()•◦+-]+/g;

/** Finds text as it is shown, across soft wraps. Case counts only if the query has a capital. */
export class Search {
  readonly #blocks: BlockList;
  readonly #toggle: (block: Block) => void;
  readonly #pattern: RegExp;
  /** Finds the query in a block's source, once both are without markup. Only such a block is laid out. */
  readonly #sift: (source: string) => boolean;
  /** The rows of one wrapped line are asked about one after another. */
  #lastLine: { first: Line | undefined; matches: Span[][] } | undefined;

  constructor(blocks: BlockList, query: string, toggle: (block: Block) => void) {
    this.#blocks = blocks;
    this.#toggle = toggle;
    const flags = query === query.toLowerCase() ? "i" : "";
    this.#pattern = new RegExp(RegExp.escape(query), `g${flags}`);
    const bare = query.replace(MARKUP, "");
    const sought = new RegExp(RegExp.escape(bare || query), flags);
    this.#sift = (source) => sought.test(bare ? source.replace(MARKUP, "") : source);
  }

  /** The nearest match beyond `origin`, going round at the ends. A fold that hides one is opened. */
  next(origin: Match, direction: Direction): Match | undefined {
    const count = this.#blocks.length;
    for (let step = 0; step <= count; step++) {
      const index = (Math.min(origin.block, count - 1) + direction * step + count * 2) % count;
      const matches = this.#matchesIn(index);
      const beyond = (match: Match): boolean =>
        step > 0 || direction * (comparePositions(match, origin) || match.column - origin.column) > 0;
      const found = direction > 0 ? matches.find(beyond) : matches.findLast(beyond);
      if (found) return found;
    }
    return undefined;
  }

  /** Each match that touches a row, as its spans. */
  matchesAt({ block, row }: Position): Span[][] {
    const rows = this.#blocks.rowsOf(block);
    let first = row;
    while (first > 0 && rows[first]?.joint !== undefined) first--;
    if (!this.#lastLine || this.#lastLine.first !== rows[first]) {
      this.#lastLine = { first: rows[first], matches: this.#matchesInLine(rows, first) };
    }
    return this.#lastLine.matches;
  }

  #matchesIn(index: number): Match[] {
    const block = this.#blocks.at(index);
    const source = block?.searchText() ?? "";
    if (!block || !this.#sift(source)) return [];
    const shown = this.#shownMatches(index);
    const hidden = block.fold?.isOpen === false && (source.match(this.#pattern)?.length ?? 0) > shown.length;
    if (!hidden) return shown;

    this.#toggle(block);
    const all = this.#shownMatches(index);
    if (all.length > shown.length) return all;
    this.#toggle(block);
    return shown;
  }

  #shownMatches(block: number): Match[] {
    const rows = this.#blocks.rowsOf(block);
    return rows
      .flatMap((line, row) => (line.joint === undefined ? this.#matchesInLine(rows, row) : []))
      .flatMap(([span]) => (span ? [{ block, row: span.row, column: span.from }] : []));
  }

  #matchesInLine(rows: readonly Line[], first: number): Span[][] {
    const pieces: { row: number; offset: number; content: string; margin: number }[] = [];
    let text = "";
    for (let row = first, line = rows[row]; line && (row === first || line.joint !== undefined); line = rows[++row]) {
      const content = contentOf(line);
      text += line.joint ?? "";
      pieces.push({ row, offset: text.length, content, margin: line.margin ?? 0 });
      text += content;
    }
    return [...text.matchAll(this.#pattern)].map(({ 0: found, index }) =>
      pieces
        .filter(({ offset, content }) => offset < index + found.length && index < offset + content.length)
        .map(({ row, offset, content, margin }) => {
          const column = (at: number): number => margin + textWidth(content.slice(0, Math.max(0, at - offset)));
          return { row, from: column(index), to: column(index + found.length) };
        }),
    );
  }
}
