// Draws an edit's diff: rows of `+N text`, `-N text` and ` N text`, with the words that changed picked out.

import { diffWordsWithSpace } from "diff";
import { sanitize } from "../sanitize.ts";
import { filled, type Line, withGutter } from "../text/line.ts";
import { wrapLines } from "../text/wrap.ts";
import type { Theme } from "../theme/theme.ts";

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

export function parseDiff(diff: string): DiffRow[] {
  return sanitize(diff)
    .replace(/\n$/, "")
    .split("\n")
    .map((row) => {
      const [, sign, number = "", text = ""] = ROW.exec(row) ?? [];
      return sign === "+" || sign === "-" || sign === " " ? { sign, number, text } : { number: "", text: row.trim() };
    });
}

export function renderDiff(rows: readonly DiffRow[], width: number, theme: Theme): Line[] {
  const digits = rows.reduce((most, { number }) => Math.max(most, number.length), 1);
  const marked = markChangedWords(rows, theme);
  return rows.flatMap((row) => {
    const { sign, number, text } = row;
    if (sign === undefined && text === "...") return [{ text: theme.fg("dim", "⋮".padStart(digits)), ornament: true }];
    if (sign === undefined) return wrapLines(theme.bold(text.replace(/^\[(.*)\]$/, "$1")), width);

    const token = TOKENS[sign];
    const gutter = `${theme.fg("dim", number.padStart(digits))} ${theme.fg(token, sign)} `;
    const lines = withGutter(wrapLines(theme.fg(token, marked.get(row) ?? text), width - digits - 3), gutter);
    return sign === " " ? lines : lines.map((line) => filled(line, width, (all) => theme.tint(token, LINE_WASH, all)));
  });
}

/** Pairs each added line with the first like it among the lines removed just above, keeping their order. */
function markChangedWords(rows: readonly DiffRow[], theme: Theme): Map<DiffRow, string> {
  const marked = new Map<DiffRow, string>();
  let removed: DiffRow[] = [];
  for (const [index, row] of rows.entries()) {
    if (row.sign === "-" && rows[index - 1]?.sign === "-") removed.push(row);
    else if (row.sign !== "+") removed = row.sign === "-" ? [row] : [];
    if (row.sign !== "+") continue;
    for (const [place, candidate] of removed.slice(0, MAX_CANDIDATES).entries()) {
      const pair = compareWords(candidate.text, row.text, theme);
      if (!pair) continue;
      marked.set(candidate, pair.before).set(row, pair.after);
      removed = removed.slice(place + 1);
      break;
    }
  }
  return marked;
}

function compareWords(before: string, after: string, theme: Theme): { before: string; after: string } | undefined {
  const longest = Math.max(before.trim().length, after.trim().length);
  if (longest > MAX_COMPARED_LENGTH) return undefined;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS });
  const shared = parts?.flatMap(({ added, removed, value }) => (added || removed ? [] : [value])).join("");
  if (!parts || (shared?.trim().length ?? 0) < longest * MIN_SHARED) return undefined;

  const mark = (sign: "+" | "-", words: string): string =>
    theme.getColorMode() === "truecolor"
      ? theme.tint(TOKENS[sign], WORD_WASH, theme.fg("userMessageText", words))
      : theme.inverse(words);
  return {
    before: parts
      .filter(({ added }) => !added)
      .map(({ removed, value }) => (removed ? mark("-", value) : value))
      .join(""),
    after: parts
      .filter(({ removed }) => !removed)
      .map(({ added, value }) => (added ? mark("+", value) : value))
      .join(""),
  };
}
