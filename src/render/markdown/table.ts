import { fairShare } from "../../platform/fair-share.ts";
import { type Line, spaced } from "../text/line.ts";
import { textWidth } from "../text/width.ts";
import { wrap, wrapLines } from "../text/wrap.ts";
import type { Paint, Theme } from "../theme/theme.ts";

export interface Cell {
  text: string;
  align: string | undefined;
}

const GAP = "   ";
/** How much of a cell's spare room goes before its text. */
const SHARE_BEFORE: Record<string, number> = { center: 0.5, right: 1 };
/** When columns would have to be narrower than this, each row is listed as fields instead. */
const MIN_COLUMN_WIDTH = 8;

/** The first row is the heading. */
export function layOutTable(table: Cell[][], width: number, theme: Theme, prose: Paint): Line[] {
  const [head = [], ...body] = table.map((row) => row.map((cell) => ({ ...cell, text: prose(cell.text) })));
  const natural = head.map((title, column) =>
    body.reduce((widest, row) => Math.max(widest, textWidth(row[column]?.text ?? "")), textWidth(title.text) || 1),
  );
  const limit = fairShare(natural, width - GAP.length * (head.length - 1));
  if (limit < MIN_COLUMN_WIDTH) return asFields(head, body, width, theme);

  const widths = natural.map((wanted) => Math.min(wanted, limit));
  const titles = head.map((cell) => ({ ...cell, text: theme.bold(cell.text) }));
  const rule = { text: theme.fg("mdHr", widths.map((cells) => "─".repeat(cells)).join(GAP)) };
  const rows = body.map((row) => layOutRow(row, widths));
  // With two columns, a first one that never wraps shows where each row begins.
  const needsGaps = (head.length > 2 || widths[0] !== natural[0]) && rows.some((row) => row.length > 1);
  return [...layOutRow(titles, widths), rule, ...(needsGaps ? spaced(rows) : rows.flat())];
}

function layOutRow(cells: Cell[], widths: number[]): Line[] {
  const columns = widths.map((width, column) => wrap(cells[column]?.text ?? "", width));
  const height = Math.max(...columns.map((rows) => rows.length));
  return Array.from({ length: height }, (_, row) => ({
    text: widths
      .map((width, column) => aligned(columns[column]?.[row] ?? "", width, cells[column]?.align))
      .join(GAP)
      .trimEnd(),
  }));
}

function aligned(text: string, width: number, align: string | undefined): string {
  const spare = Math.max(0, width - textWidth(text));
  const before = Math.floor(spare * (SHARE_BEFORE[align ?? ""] ?? 0));
  return " ".repeat(before) + text + " ".repeat(spare - before);
}

function asFields(head: Cell[], body: Cell[][], width: number, theme: Theme): Line[] {
  const fields = (row: Cell[]): Line[] =>
    head.flatMap((title, column) => wrapLines(`${theme.bold(title.text)}: ${row[column]?.text ?? ""}`, width));
  return body.length > 0 ? spaced(body.map(fields)) : fields([]);
}
