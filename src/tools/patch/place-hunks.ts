// Finds a patch's hunks in a file. They come in order, and each must have only one place between its neighbours.

import { fold } from "../edit/fold.ts";
import { refusal } from "../files/file-errors.ts";
import { splicesOfRuns } from "../text/line-diff.ts";
import type { Splice } from "../text/splice.ts";
import type { PatchHunk } from "./parse-patch.ts";

/** Indexes of lines. */
interface Place {
  /** The hunk's first anchor, or else its first line. */
  lead: number;
  start: number;
  end: number;
}

interface Text {
  lines: readonly string[];
  /** The first line from `from` on that an anchor names, or -1. */
  indexOfAnchor(anchor: string, from: number): number;
}

export function placeHunks(hunks: readonly PatchHunk[], lines: readonly string[], name: string): Splice[] {
  const fail = (index: number, problem: string): never => {
    throw refusal(`${name}, hunk ${index + 1}: ${problem}`);
  };
  const exact = { lines, indexOfAnchor: anchorFinder(lines) };
  let folded: string[] | undefined;
  /** Differences that a model cannot see are ignored only if there is no exact match. */
  const finderFor = (hunk: PatchHunk, from: number): ((from: number) => Place | undefined) => {
    if (find(hunk, exact, from)) return (next) => find(hunk, exact, next);
    folded ??= lines.map(foldLine);
    const [text, rows] = [{ ...exact, lines: folded }, hunk.rows.map((row) => ({ ...row, text: foldLine(row.text) }))];
    return (next) => find({ ...hunk, rows }, text, next);
  };

  let next = 0;
  const placed = hunks.map((written, index) => {
    // Hunks in one class or function repeat its anchor, which by then lies behind.
    const isBehind = (anchor: string): boolean =>
      hunks[index - 1]?.anchors.includes(anchor) === true && exact.indexOfAnchor(anchor, next) < 0;
    const hasContext = oldLinesOf(written).length > 0;
    const hunk = { ...written, anchors: written.anchors.filter((anchor) => !(hasContext && isBehind(anchor))) };
    const finder = finderFor(hunk, next);
    const place = finder(next) ?? fail(index, explainMiss(hunk, exact, next));
    // The context that ends one hunk may open the next.
    const trailing = hunk.rows.toReversed().findIndex(({ sign }) => sign !== " ");
    next = place.end - Math.max(0, trailing);
    return { hunk, place, rival: finder(place.lead + 1) };
  });
  return placed.flatMap(({ hunk, place, rival }, index) => {
    const following = placed[index + 1];
    const limit = following && splicesOf(following.hunk, following.place.start)[0]?.start;
    if (rival && rival.start !== place.start && rival.end <= (limit ?? lines.length)) {
      const remedy = "Add context, or name its function after @@.";
      fail(index, `it fits both at line ${place.start + 1} and at line ${rival.start + 1}. ${remedy}`);
    }
    return splicesOf(hunk, place.start);
  });
}

function foldLine(line: string): string {
  return fold(line).text.trimEnd();
}

function oldLinesOf({ rows }: PatchHunk): string[] {
  return rows.flatMap(({ sign, text }) => (sign === "+" ? [] : [text]));
}

function find(hunk: PatchHunk, { lines, indexOfAnchor }: Text, from: number): Place | undefined {
  let lead: number | undefined;
  let at = from;
  for (const anchor of hunk.anchors) {
    at = indexOfAnchor(anchor, lead === undefined ? at : at + 1);
    if (at < 0) return undefined;
    lead ??= at;
  }
  const old = oldLinesOf(hunk);
  const last = lines.length - old.length;
  // Rows with no context go below their anchor, or at the end.
  if (old.length === 0) at = lead === undefined ? Math.max(at, last) : at + 1;
  for (let start = hunk.endsFile ? Math.max(at, last) : at; start <= last; start++) {
    if (old.every((text, offset) => lines[start + offset] === text)) {
      return { lead: lead ?? start, start, end: start + old.length };
    }
  }
  return undefined;
}

/** An anchor is a whole line or, failing that, whole words of one, as `def total` is. */
function anchorFinder(lines: readonly string[]): Text["indexOfAnchor"] {
  const places = Map.groupBy(lines.keys(), (index) => lines[index]?.trim());
  const byWords = (anchor = ""): number[] => {
    const words = new RegExp(`(?<!\\w)${RegExp.escape(anchor)}${/\w$/.test(anchor) ? "\\b" : ""}`);
    return [...lines.keys().filter((index) => words.test(lines[index] ?? ""))];
  };
  return (anchor, from) => places.getOrInsertComputed(anchor, byWords).find((index) => index >= from) ?? -1;
}

function explainMiss(hunk: PatchHunk, { lines, indexOfAnchor }: Text, from: number): string {
  const absent = hunk.anchors.find((anchor) => indexOfAnchor(anchor, 0) < 0);
  if (absent) return `no line reads ${JSON.stringify(absent)}. After @@, copy a line from above the change.`;
  const isAbove = from > 0 && find(hunk, { lines, indexOfAnchor }, 0);
  if (isAbove) return "it lies above the hunk before it. Put hunks in the order of the file.";
  const [unknown] = new Set(oldLinesOf(hunk)).difference(new Set(lines));
  const remedy = "Copy the lines exactly, without the N: prefixes.";
  if (unknown !== undefined) return `no line reads ${JSON.stringify(unknown)}. ${remedy}`;
  return `its context and - rows do not follow one another there. ${remedy}`;
}

function splicesOf({ rows }: PatchHunk, start: number): Splice[] {
  const runs = rows.map(({ sign, text }) => ({ added: sign === "+", removed: sign === "-", value: [text] }));
  return splicesOfRuns(runs, start);
}
