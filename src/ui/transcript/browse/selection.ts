import { contentOf, type Line } from "../../../render/text/line.ts";
import { sliceColumns, textWidth } from "../../../render/text/width.ts";
import { type BlockList, comparePositions, type PlacedRow, type Position } from "../block-list.ts";

export interface Point extends Position {
  column: number;
}

export type SelectionUnit = "character" | "word" | "line";

/** From `start` up to, and without, the cell at `end`. */
interface Range {
  start: Point;
  end: Point;
}

/** Paths, addresses and hyphenated names count as one word; a full stop or colon that ends one does not. */
const WORD = /[\p{L}\p{M}\p{N}_~/\\@$.:%#?&=+-]*[\p{L}\p{M}\p{N}_/]|\s+/gu;

/** A stretch of the transcript. It is held by position, so it stays on its text through scrolling and new output. */
export class Selection {
  readonly #blocks: BlockList;
  readonly #unit: SelectionUnit;
  readonly #origin: Range;
  #range: Range;

  constructor(blocks: BlockList, at: Point, unit: SelectionUnit) {
    this.#blocks = blocks;
    this.#unit = unit;
    this.#origin = this.#unitAt(at);
    this.#range = this.#origin;
  }

  extendTo(point: Point): void {
    const reached = this.#unitAt(point);
    const forwards =
      (comparePositions(reached.start, this.#origin.start) || reached.start.column - this.#origin.start.column) >= 0;
    this.#range = forwards
      ? { start: this.#origin.start, end: reached.end }
      : { start: reached.start, end: this.#origin.end };
  }

  /** The selected cells of a row, less its decoration. */
  columnsOf(placed: PlacedRow): { from: number; to: number } | undefined {
    const { start, end } = this.#range;
    const [afterStart, afterEnd] = [comparePositions(placed, start), comparePositions(placed, end)];
    if (afterStart < 0 || afterEnd > 0) return undefined;
    const margin = placed.line.margin ?? 0;
    const from = Math.max(margin, afterStart === 0 ? start.column : 0);
    return { from, to: Math.min(margin + textWidth(contentOf(placed.line)), afterEnd === 0 ? end.column : Infinity) };
  }

  /** The text as it was before it was wrapped, without gutters and padding. */
  text(): string {
    const lines: string[] = [];
    for (const placed of this.#blocks.rowsFrom(this.#range.start)) {
      const columns = this.columnsOf(placed);
      if (!columns) break;
      if (placed.line.ornament) continue;
      const { joint } = placed.line;
      const content = contentOf(placed.line, columns.from, columns.to);
      lines.push(joint !== undefined && lines.length > 0 ? lines.pop() + joint + content : content);
    }
    return lines
      .map((line) => line.trimEnd())
      .join("\n")
      .replace(/^\n+|\n+$/g, "");
  }

  #unitAt(point: Point): Range {
    const rows = this.#blocks.rowsOf(point.block);
    if (this.#unit === "line") return wholeLine(rows, point);
    const plain = Bun.stripANSI(rows[point.row]?.text ?? "");
    const span = (this.#unit === "word" && wordAt(plain, point.column)) || characterAt(plain, point.column);
    return { start: { ...point, column: span.from }, end: { ...point, column: span.to } };
  }
}

/** Every row of the line that was wrapped. */
function wholeLine(rows: readonly Line[], point: Point): Range {
  let [first, last] = [point.row, point.row];
  while (first > 0 && rows[first]?.joint !== undefined) first--;
  while (rows[last + 1]?.joint !== undefined) last++;
  return { start: { ...point, row: first, column: 0 }, end: { ...point, row: last, column: Infinity } };
}

function wordAt(plain: string, column: number): { from: number; to: number } | undefined {
  return plain
    .matchAll(WORD)
    .map(({ 0: word, index }) => ({
      from: textWidth(plain.slice(0, index)),
      to: textWidth(plain.slice(0, index) + word),
    }))
    .find(({ from, to }) => from <= column && column < to);
}

/** Both cells of a wide character. */
function characterAt(plain: string, column: number): { from: number; to: number } {
  const splits = (at: number): boolean => textWidth(Bun.sliceAnsi(plain, 0, at)) > at;
  return { from: splits(column) ? column - 1 : column, to: splits(column + 1) ? column + 2 : column + 1 };
}

/** A row with the cells between two columns repainted. */
export function repaint(text: string, from: number, to: number, paint: (plain: string) => string): string {
  if (to <= from) return text;
  return sliceColumns(text, 0, from) + paint(Bun.stripANSI(sliceColumns(text, from, to))) + sliceColumns(text, to);
}
