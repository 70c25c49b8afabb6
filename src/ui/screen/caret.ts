import { textWidth } from "../../render/text/width.ts";
import type { Frame } from "../terminal/differ.ts";
import { splitAtCaret } from "./view.ts";

/** Takes the caret's mark out of the rows, and says where it stood. Without a real cursor its cell is inverted. */
export function takeCaret(rows: string[], realCursor: boolean): Frame["cursor"] {
  let cursor: Frame["cursor"];
  for (const [y, row] of rows.entries()) {
    const parts = splitAtCaret(row);
    if (!parts) continue;
    rows[y] = parts.before + (realCursor ? parts.cell : `\x1b[7m${parts.cell}\x1b[27m`) + parts.after;
    cursor = { x: textWidth(parts.before), y, visible: realCursor };
  }
  return cursor;
}

/** Rows of a view that does not have the keys at the moment. */
export function withoutCaret(rows: readonly string[]): string[] {
  const plain = [...rows];
  takeCaret(plain, true);
  return plain;
}

/** -1 if there is no caret. */
export function caretRow(rows: readonly string[]): number {
  return rows.findIndex((row) => splitAtCaret(row) !== undefined);
}

/** At most `height` of the rows: the last ones, or those around the caret if that would cut it off. */
export function keepCaretInView(rows: readonly string[], height: number): readonly string[] {
  if (rows.length <= height) return rows;
  const caret = caretRow(rows);
  const first = Math.min(rows.length - height, caret < 0 ? rows.length : caret);
  return rows.slice(first, first + height);
}
