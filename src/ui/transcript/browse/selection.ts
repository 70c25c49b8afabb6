import { contentOf, wrappedRange } from "../../../render/text/line.ts";
import { restoreTabs } from "../../../render/text/tabs.ts";
import { sliceColumns, textWidth } from "../../../render/text/width.ts";
import { type BlockList, comparePoints, comparePositions, type PlacedRow, type Point } from "../block-list.ts";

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
  private readonly origin: Range;
  private range: Range;

  constructor(
    private readonly blocks: BlockList,
    at: Point,
    private readonly unit: SelectionUnit,
  ) {
    this.origin = this.unitAt(at);
    this.range = this.origin;
  }

  extendTo(point: Point): void {
    const reached = this.unitAt(point);
    const { start, end } = this.origin;
    this.range = comparePoints(reached.start, start) >= 0 ? { ...reached, start } : { ...reached, end };
  }

  /** The selected cells of a row, less its decoration. */
  columnsOf(placed: PlacedRow): { from: number; to: number } | undefined {
    const { start, end } = this.range;
    const [afterStart, afterEnd] = [comparePositions(placed, start), comparePositions(placed, end)];
    if (afterStart < 0 || afterEnd > 0) return undefined;
    const margin = placed.line.margin ?? 0;
    const from = Math.max(margin, afterStart === 0 ? start.column : 0);
    return { from, to: Math.min(margin + textWidth(contentOf(placed.line)), afterEnd === 0 ? end.column : Infinity) };
  }

  /** The text as it was before it was wrapped and its tabs were spread, without gutters and padding. */
  text(): string {
    const lines: string[] = [];
    for (const placed of this.blocks.rowsFrom(this.range.start)) {
      const columns = this.columnsOf(placed);
      if (!columns) break;
      if (placed.line.ornament) continue;
      const { joint } = placed.line;
      const content = contentOf(placed.line, columns.from, columns.to);
      lines.push(joint !== undefined && lines.length > 0 ? lines.pop() + joint + content : content);
    }
    return restoreTabs(lines.join("\n"))
      .replace(/(?<! ) +$/gm, "")
      .replace(/^\n+|\n+$/g, "");
  }

  private unitAt(point: Point): Range {
    const rows = this.blocks.rowsOf(point.block);
    if (this.unit === "line") {
      const [first, last] = wrappedRange(rows, point.row);
      return { start: { ...point, row: first, column: 0 }, end: { ...point, row: last, column: Infinity } };
    }
    const plain = Bun.stripANSI(rows[point.row]?.text ?? "");
    const span = (this.unit === "word" && wordAt(plain, point.column)) || characterAt(plain, point.column);
    return { start: { ...point, column: span.from }, end: { ...point, column: span.to } };
  }
}

function wordAt(plain: string, column: number): { from: number; to: number } | undefined {
  for (const { 0: word, index } of plain.matchAll(WORD)) {
    const from = textWidth(plain.slice(0, index));
    if (from <= column && column < from + textWidth(word)) return { from, to: from + textWidth(word) };
  }
  return undefined;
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
