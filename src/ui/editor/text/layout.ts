// Wraps editable text into rows while keeping each row's place in the text.

import { showControls } from "../../../render/sanitize.ts";
import { textWidth } from "../../../render/text/width.ts";
import { graphemesOf } from "./boundaries.ts";
import type { Span } from "./text-buffer.ts";

export interface Row extends Span {
  /** The line goes on in the next row, so an offset at `end` belongs to that one. */
  wraps: boolean;
}

function cellsOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : textWidth(showControls(text));
}

export class Layout {
  readonly rows: Row[] = [];
  /** Where each line breaks. The next layout starts from these, so that a key costs only the line it changes. */
  private readonly breaks = new Map<string, number[]>();

  constructor(
    readonly text: string,
    readonly width: number,
    previous?: Layout,
  ) {
    const known = previous?.width === width ? previous.breaks : undefined;
    let offset = 0;
    for (const line of text.split("\n")) {
      const breaks = known?.get(line) ?? breaksOf(line, width);
      this.breaks.set(line, breaks);
      for (const [index, start] of [0, ...breaks].entries()) {
        const end = breaks[index];
        this.rows.push({ start: offset + start, end: offset + (end ?? line.length), wraps: end !== undefined });
      }
      offset += line.length + 1;
    }
  }

  rowAt(offset: number): number {
    return this.rows.findLastIndex(({ start }) => start <= offset);
  }

  columnAt(offset: number): number {
    return cellsOf(this.text.slice(this.rows[this.rowAt(offset)]?.start, offset));
  }

  /** The offset in a row that is nearest to a column, without passing it. */
  offsetAt(rowIndex: number, column: number): number {
    const row = this.rows[rowIndex];
    if (!row) return rowIndex < 0 ? 0 : this.text.length;
    let [offset, cells] = [row.start, 0];
    for (const grapheme of graphemesOf(this.text.slice(row.start, row.end))) {
      cells += cellsOf(grapheme);
      if (cells > column || (row.wraps && offset + grapheme.length === row.end)) break;
      offset += grapheme.length;
    }
    return offset;
  }
}

/** Breaks after a space, or anywhere in a word that is longer than a row. */
function breaksOf(line: string, width: number): number[] {
  if (cellsOf(line) <= width) return [];
  const breaks: number[] = [];
  let [offset, rowCells] = [0, 0];
  let word = { start: 0, cells: 0 };
  for (const grapheme of graphemesOf(line)) {
    const cells = cellsOf(grapheme);
    // A space may hang in the column that is kept free for the caret.
    const room = grapheme === " " ? width + 1 : width;
    if (rowCells > 0 && rowCells + cells > room) {
      const movesWord = word.cells < rowCells && word.cells + cells <= width;
      if (!movesWord) word = { start: offset, cells: 0 };
      breaks.push(word.start);
      rowCells = word.cells;
    }
    offset += grapheme.length;
    rowCells += cells;
    word = grapheme === " " ? { start: offset, cells: 0 } : { start: word.start, cells: word.cells + cells };
  }
  return rowCells > width ? [...breaks, line.length] : breaks;
}
