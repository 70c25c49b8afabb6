// Lays one file's diff out in rows of the screen. A row is coloured only when it is drawn.

import type { HunkRow } from "atomic-agent/internal";
import { diffPainter, highlightOnDemand, padEnd, plainText, type Theme, wrap } from "atomic-agent/ui";
import type { TextDiff } from "../report.ts";

export interface ScreenRow {
  hunk: number;
  /** The line that it is part of or about. Side by side, that is the new one if there is one. */
  line: HunkRow;
  draw(selected: boolean): string;
}

export interface LayoutOptions {
  width: number;
  sideBySide: boolean;
  theme: Theme;
  commentOn?: ((line: HunkRow) => string | undefined) | undefined;
}

/** The columns that the painter adds after the line numbers. */
const SIGN_WIDTH = 3;

export function layOutDiff(path: string, diff: TextDiff, options: LayoutOptions): ScreenRow[] {
  const { width, sideBySide, theme, commentOn } = options;
  const showsReturns = diff.old.includes("\r\n") !== diff.next.includes("\r\n") && diff.old !== "" && diff.next !== "";
  const [old = [], next = []] = [diff.old, diff.next].map((text) => visibleLines(text, showsReturns));
  const [oldColors, newColors] = [highlightOnDemand(old, path, theme), highlightOnDemand(next, path, theme)];
  const digits = String(Math.max(old.length, next.length)).length;
  const sideWidth = sideBySide ? (width - 1) >> 1 : width;
  const numbersWidth = sideBySide ? digits : 2 * digits + 1;
  const divider = theme.fg("borderMuted", "│");
  const indent = " ".repeat(numbersWidth + 1);

  return diff.hunks.flatMap((lines, hunk) => {
    const shown = lines.map(({ sign, oldNumber, newNumber }) => {
      const index = (sign === "-" ? oldNumber : newNumber) - 1;
      return { sign, index, text: (sign === "-" ? old : next)[index] ?? "" };
    });
    const paint = diffPainter(shown, theme, (at) =>
      (shown[at]?.sign === "-" ? oldColors : newColors)(shown[at]?.index ?? 0),
    );
    const heightOf = (at = -1): number => wrap(shown[at]?.text ?? "", sideWidth - numbersWidth - SIGN_WIDTH).length;
    const drawSide = (at = -1, side: number): ((y: number) => string) => {
      const line = lines[at];
      const numbers = [line?.sign !== "+" && line?.oldNumber, line?.sign !== "-" && line?.newNumber];
      const columns = numbers.map((number) => String(number || "").padStart(digits));
      const rows = line ? paint(at, (sideBySide ? columns[side] : columns.join(" ")) ?? "", sideWidth) : [];
      return (y) => padEnd(rows[y]?.colored?.() ?? "", sideWidth);
    };

    return (sideBySide ? pairsOf(lines) : lines.map((_, at) => [at])).flatMap((sides, nth) => {
      const own = [...new Set(sides)].flatMap((at = -1) => lines[at] ?? []);
      const line = own.at(-1);
      if (!line) return [];
      let drawn: ((y: number) => string)[] | undefined;
      const code = Array.from({ length: Math.max(...sides.map(heightOf)) }, (_, y) => (selected: boolean) => {
        drawn ??= sides.map(drawSide);
        return drawn.map((draw) => draw(y)).join(selected ? theme.fg("accent", "›") : divider);
      });
      const gap = hunk > 0 && nth === 0 ? [() => theme.fg("borderMuted", "╌".repeat(width))] : [];
      const notes = own.flatMap((one) => {
        const comment = commentOn?.(one);
        const said = comment ? wrap(plainText(comment), sideWidth - indent.length - 2) : [];
        const rows = said.map((row) => theme.fg("accent", `┃ ${row}`));
        const unended = "\\ No newline at end of file";
        if (one.text.includes("\n") && one.sign !== " ") rows.unshift(theme.fg("dim", unended));
        const before = sideBySide && one.sign !== "-" ? " ".repeat(sideWidth) + divider : "";
        return rows.map((row) => () => before + indent + row);
      });
      return [...gap, ...code, ...notes].map((draw) => ({ hunk, line, draw }));
    });
  });
}

/** Nothing is hidden from a reviewer, and nothing but a line feed starts a line. */
function visibleLines(text: string, showsReturns: boolean): string[] {
  const marked = text.replaceAll("\x1b", "␛").replace(/[\u2028\u2029]/g, "\ufffd");
  return plainText(showsReturns ? marked.replaceAll("\r", "␍") : marked).split("\n");
}

/** The indexes of the old and the new line on each row. */
function pairsOf(lines: readonly HunkRow[]): (number | undefined)[][] {
  const pairs: (number | undefined)[][] = [];
  let unpaired = 0;
  for (const [at, { sign }] of lines.entries()) {
    if (sign === "-") pairs.push([at, undefined]);
    else if (sign === " ") unpaired = pairs.push([at, at]);
    else {
      pairs[unpaired] = [pairs[unpaired]?.[0], at];
      unpaired++;
    }
  }
  return pairs;
}
