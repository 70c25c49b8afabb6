// Draws diffs, with syntax colours and the words that changed picked out.

import { type Change, diffWordsWithSpace } from "diff";
import { sanitize } from "../sanitize.ts";
import { filled, type Line, withColors, withGutter } from "../text/line.ts";
import { markTabs } from "../text/tabs.ts";
import { sliceColumns, textWidth } from "../text/width.ts";
import { wrapLines } from "../text/wrap.ts";
import type { Theme } from "../theme/theme.ts";
import { highlightOnDemand } from "./highlight.ts";

type Sign = "+" | "-" | " ";

export interface DiffRow {
  /** Undefined on a row that is no line of a file: a file's name, or the gap between hunks. */
  sign?: Sign;
  number: string;
  text: string;
}

const TOKENS = { "+": "toolDiffAdded", "-": "toolDiffRemoved", " ": "toolDiffContext" } as const;
const ROW = /^([-+ ]) *(\d+)(?: (.*))?$/;
const LINE_WASH = 0.1;
const WORD_WASH = 0.3;
/** Lines that differ by more words than this were rewritten, and picking words out would only add noise. */
const MAX_WORD_EDITS = 40;
const MIN_SHARED = 0.4;
const MAX_COMPARED_LENGTH = 2000;
/** How many removed lines an added one is compared with. */
const MAX_CANDIDATES = 4;
/** In a longer run of changes, lines are paired by position, so that drawing one does not compare them all. */
const MAX_SEARCHED_RUN = 60;

/** Reads the diff that an edit stores: rows of `+N text`, `-N text` and ` N text`. */
export function parseDiff(diff: string): DiffRow[] {
  return sanitize(markTabs(diff))
    .replace(/\n$/, "")
    .split("\n")
    .map((row) => {
      const [, sign, number = "", text = ""] = ROW.exec(row) ?? [];
      return sign === "+" || sign === "-" || sign === " "
        ? { sign, number, text }
        : { number: "", text: row.trim().replace(/^\[(.*)\]$/, "$1") };
    });
}

/** `path` gives the language, until a row names another file. */
export function renderDiff(rows: readonly DiffRow[], width: number, theme: Theme, path = ""): Line[] {
  const digits = rows.reduce((most, { number }) => Math.max(most, number.length), 1);
  const breaks = rows.flatMap(({ sign }, index) => (sign ? [] : [index]));
  let file = path;
  return [-1, ...breaks].flatMap((start, nth) => {
    const heading = rows[start]?.text;
    const isGap = heading === "...";
    if (heading && !isGap) file = heading;
    const hunk = rows.slice(start + 1, breaks[nth]);
    const paint = diffPainter(hunk, theme, hunkHighlighter(hunk, file, theme));
    const lines = hunk.flatMap(({ number }, index) => paint(index, number.padStart(digits), width));
    if (isGap) return [{ text: theme.fg("dim", "⋮".padStart(digits)), ornament: true }, ...lines];
    return heading === undefined ? lines : [...wrapLines(theme.bold(heading), width), ...lines];
  });
}

/** Each side is highlighted without the lines of the other, which might open a string or a comment twice. */
function hunkHighlighter(rows: readonly DiffRow[], path: string, theme: Theme): (index: number) => string {
  const without = (other: Sign): string[] => rows.map(({ sign, text }) => (sign === other ? "" : text));
  const [old, next] = [highlightOnDemand(without("+"), path, theme), highlightOnDemand(without("-"), path, theme)];
  return (index) => (rows[index]?.sign === "-" ? old : next)(index);
}

/**
 * Gives a function that draws one of the rows after its line numbers, wrapped to a width. `highlight` gives a row's
 * text in its syntax colours. It is called, and words are compared, only when a line's `colored` is.
 */
export function diffPainter(
  rows: readonly Pick<DiffRow, "sign" | "text">[],
  theme: Theme,
  highlight: (index: number) => string,
): (index: number, numbers: string, width: number) => Line[] {
  const wordsAt = changedWords(rows);
  const canTint = theme.getColorMode() === "truecolor";
  return (index, numbers, width) => {
    const { sign = " ", text = "" } = rows[index] ?? {};
    const token = TOKENS[sign];
    const gutter = `${theme.fg(sign === " " ? "dim" : token, `${numbers} ${sign}`)} `;
    const tint = (row: string): string => theme.tint(token, LINE_WASH, row);
    const layOut = (code: string): Line[] => {
      const lines = withGutter(wrapLines(code, width - textWidth(gutter)), gutter);
      return sign === " " ? lines : lines.map((line) => filled(line, width, tint));
    };
    const mark = (words: string): string =>
      canTint
        ? theme.tint(token, WORD_WASH, theme.fg("userMessageText", words))
        : theme.inverse(theme.fg(token, words));
    // With no background to tell the three kinds of line apart, only the added ones get syntax colours.
    const code = (): string => (canTint || sign === "+" ? highlight(index) : theme.fg(token, text));
    return withColors(layOut(theme.fg(token, text)), () => layOut(markWords(code(), wordsAt(index), sign, mark)));
  };
}

function markWords(code: string, parts: Change[] | undefined, sign: Sign, mark: (words: string) => string): string {
  if (!parts) return code;
  let column = 0;
  const own = parts.filter(({ added, removed }) => !(sign === "+" ? removed : added));
  const drawn = own.map(({ added, removed, value }) => {
    const start = column;
    column += textWidth(value);
    return added || removed ? mark(value) : sliceColumns(code, start, column);
  });
  return drawn.join("");
}

/** Pairs each added line with the first like it among the lines removed just above, keeping their order. */
function changedWords(rows: readonly Pick<DiffRow, "sign" | "text">[]): (index: number) => Change[] | undefined {
  const compare = (removed: number, added: number): Change[] | undefined =>
    rows[removed]?.sign === "-" && rows[added]?.sign === "+"
      ? compareWords(rows[removed].text, rows[added].text)
      : undefined;
  const past = (sign: Sign, from: number, step: 1 | -1): number => {
    let index = from;
    while (rows[index]?.sign === sign) index += step;
    return index;
  };
  const found = new Map<number, Change[] | undefined>();
  return (index) => {
    const sign = rows[index]?.sign;
    if (sign === " " || found.has(index)) return found.get(index);
    const firstAdded = sign === "-" ? past("-", index, 1) : past("+", index, -1) + 1;
    const [start, end] = [past("-", firstAdded - 1, -1) + 1, past("+", firstAdded, 1)];
    if (end - start > MAX_SEARCHED_RUN) {
      const removed = sign === "-" ? index : start + index - firstAdded;
      return compare(removed, firstAdded + removed - start);
    }
    for (let row = start; row < end; row++) found.set(row, undefined);
    for (let added = firstAdded, next = start; added < end; added++) {
      for (let removed = next; removed < next + MAX_CANDIDATES && !found.get(added); removed++) {
        const parts = compare(removed, added);
        if (!parts) continue;
        found.set(removed, parts).set(added, parts);
        next = removed + 1;
      }
    }
    return found.get(index);
  };
}

function compareWords(before: string, after: string): Change[] | undefined {
  const longest = Math.max(before.trim().length, after.trim().length);
  if (longest > MAX_COMPARED_LENGTH) return undefined;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS });
  const shared = parts?.flatMap(({ added, removed, value }) => (added || removed ? [] : [value])).join("");
  return (shared?.trim().length ?? 0) < longest * MIN_SHARED ? undefined : parts;
}
