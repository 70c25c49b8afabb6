import { Memo } from "../../../platform/memo.ts";
import { contentOf, type Line, wrappedRange } from "../../../render/text/line.ts";
import { tabsAsSpaces } from "../../../render/text/tabs.ts";
import { textWidth } from "../../../render/text/width.ts";
import { type BlockList, comparePoints, type Point, type Position } from "../block-list.ts";

/** The cells that a match covers on one row. */
interface Span {
  row: number;
  from: number;
  to: number;
}

export interface Match extends Point {
  /** Its block must be unfolded first, and it is placed for then. */
  folded?: boolean;
}

export type Direction = -1 | 1;

/** Counting lays out each block that matches, so it stops here. */
const MAX_COUNTED = 100;

/** What laying out Markdown may add or take away. */
const MARKUP = /[\s*_~`#>|\\[\]()•◦+-]+/g;

/** Finds text as it is shown, across soft wraps. Case counts only if the query has a capital. */
export class Search {
  private readonly pattern: RegExp;
  /** Finds the query in a block's source, once both are without markup. Only such a block is laid out. */
  private readonly sift: (source: string) => boolean;
  /** The rows of one wrapped line are asked about one after another. */
  private readonly lastLine = new Memo<Span[][]>();

  constructor(
    private readonly blocks: BlockList,
    query: string,
  ) {
    const flags = query === query.toLowerCase() ? "i" : "";
    this.pattern = new RegExp(RegExp.escape(query), `g${flags}`);
    const bare = query.replace(MARKUP, "");
    const sought = new RegExp(RegExp.escape(bare || query), flags);
    this.sift = (source) => sought.test(bare ? source.replace(MARKUP, "") : source);
  }

  /** The nearest match beyond `origin`, going round at the ends. */
  next(origin: Match, direction: Direction): Match | undefined {
    const count = this.blocks.length;
    for (let step = 0; step <= count; step++) {
      const index = (Math.min(origin.block, count - 1) + direction * step + count * 2) % count;
      const matches = this.matchesIn(index);
      const beyond = (match: Match): boolean => step > 0 || direction * comparePoints(match, origin) > 0;
      const found = direction > 0 ? matches.find(beyond) : matches.findLast(beyond);
      if (found) return found;
    }
    return undefined;
  }

  /** Which match this is, counted from the newest, and how many there are: `2 of 7`. */
  describe(current: Match): string {
    const newestFirst: Match[] = [];
    for (let index = this.blocks.length - 1; index >= 0 && newestFirst.length <= MAX_COUNTED; index--) {
      for (const match of this.matchesIn(index).toReversed()) newestFirst.push(match);
    }
    const place = newestFirst.slice(0, MAX_COUNTED).findIndex((match) => comparePoints(match, current) === 0) + 1;
    const total = newestFirst.length > MAX_COUNTED ? `${MAX_COUNTED}+` : newestFirst.length;
    return place === 0 ? `${total} matches` : `${place} of ${total}`;
  }

  /** Each match that touches a row, as its spans. */
  matchesAt({ block, row }: Position): Span[][] {
    const rows = this.blocks.rowsOf(block);
    const [first] = wrappedRange(rows, row);
    return this.lastLine.get([rows[first]], () => this.matchesInLine(rows, first));
  }

  private matchesIn(index: number): Match[] {
    const block = this.blocks.at(index);
    const source = block?.searchText() ?? "";
    if (!block || !this.sift(source)) return [];
    const shown = this.shownMatches(index);
    const hidden = !this.blocks.isOpen(block) && (source.match(this.pattern)?.length ?? 0) > shown.length;
    if (!hidden) return shown;

    this.blocks.toggle(block);
    const all = this.shownMatches(index);
    this.blocks.toggle(block);
    return all.length > shown.length ? all.map((match) => ({ ...match, folded: true })) : shown;
  }

  private shownMatches(block: number): Match[] {
    const rows = this.blocks.rowsOf(block);
    return rows
      .flatMap((line, row) => (line.joint === undefined ? this.matchesInLine(rows, row) : []))
      .flatMap(([span]) => (span ? [{ block, row: span.row, column: span.from }] : []));
  }

  private matchesInLine(rows: readonly Line[], first: number): Span[][] {
    const pieces: { row: number; offset: number; content: string; margin: number }[] = [];
    let text = "";
    for (let row = first, line = rows[row]; line && (row === first || line.joint !== undefined); line = rows[++row]) {
      const content = tabsAsSpaces(contentOf(line));
      text += line.joint ?? "";
      pieces.push({ row, offset: text.length, content, margin: line.margin ?? 0 });
      text += content;
    }
    return [...text.matchAll(this.pattern)].map(({ 0: found, index }) =>
      pieces
        .filter(({ offset, content }) => offset < index + found.length && index < offset + content.length)
        .map(({ row, offset, content, margin }) => {
          const column = (at: number): number => margin + textWidth(content.slice(0, Math.max(0, at - offset)));
          return { row, from: column(index), to: column(index + found.length) };
        }),
    );
  }
}
