import type { Line } from "./line.ts";
import { OpenStyles } from "./open-styles.ts";
import { textWidth } from "./width.ts";

/** Narrower than this, a wide character has nowhere to go. The screen clips what overflows. */
const MIN_WIDTH = 2;
const LEADING_SPACE = /^((?:\x1b\[[\d;:]*m|\x1b\]8;[^\x07]*\x07)*) /;
/** Bun will break between an ASCII letter and its accents. */
const STRANDED_MARKS = /\n(\p{M}+)/gu;

/** Wraps styled text at spaces, or anywhere in a word that is too long. Each row opens and closes its own styles. */
export function wrapLines(text: string, width: number): Line[] {
  const columns = Math.max(MIN_WIDTH, width);
  if (!text.includes("\n") && textWidth(text) <= columns) return [{ text }];

  const styles = text.includes("\x1b") ? new OpenStyles() : undefined;
  const lines: Line[] = [];
  for (const paragraph of text.split("\n")) {
    for (const line of breakParagraph(paragraph, columns)) {
      const opening = styles?.opening;
      styles?.read(line.text);
      lines.push(styles ? { ...line, text: opening + line.text + styles.closing } : line);
    }
  }
  return lines;
}

export function wrap(text: string, width: number): string[] {
  return wrapLines(text, width).map((line) => line.text);
}

function breakParagraph(text: string, columns: number): Line[] {
  if (textWidth(text) <= columns) return [{ text }];
  const [first = "", ...rest] = Bun.wrapAnsi(text, columns, { hard: true, trim: false })
    .replace(STRANDED_MARKS, "$1\n")
    .split("\n");
  const lines: Line[] = [{ text: first }];
  let next = { text: "", joint: "" };
  for (const row of rest) {
    const trimmed = row.replace(LEADING_SPACE, "$1");
    next = { text: next.text + trimmed, joint: next.joint + (trimmed === row ? "" : " ") };
    // A row that held only the space between two full ones is no row at all.
    if (textWidth(next.text) === 0) continue;
    lines.push(next);
    next = { text: "", joint: "" };
  }
  const last = lines.at(-1);
  return last && next.text !== "" ? lines.with(-1, { ...last, text: last.text + next.text }) : lines;
}
