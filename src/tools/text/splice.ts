// Every kind of edit becomes a list of splices: sorted, not overlapping, and all counted in the text before the edit.

import { intersectRanges, type LineRange, mergeRanges } from "./line-ranges.ts";

export interface Splice {
  /** How many lines come before it. */
  start: number;
  removed: number;
  rows: readonly string[];
  /** An insertion that belongs to the line below it, not to the one above. */
  leadsNext?: boolean;
}

/** Lines that an edit leaves alone, with the number of lines before them in the old text and in the new. */
interface KeptRun {
  oldStart: number;
  newStart: number;
  length: number;
}

/** At one place: insertions after the line above, insertions before the line below, then its replacement. */
export function inApplyOrder<T extends Splice>(splices: readonly T[]): T[] {
  const rank = ({ removed, leadsNext }: Splice): number => {
    if (removed > 0) return 2;
    return leadsNext ? 1 : 0;
  };
  return splices.toSorted((a, b) => a.start - b.start || rank(a) - rank(b));
}

export function findOverlap<T extends Splice>(ordered: readonly T[]): T[] | undefined {
  const index = ordered.findIndex(({ start, removed }, at) => (ordered[at + 1]?.start ?? Infinity) < start + removed);
  return index < 0 ? undefined : ordered.slice(index, index + 2);
}

export function spliceLines(lines: readonly string[], splices: readonly Splice[]): string[] {
  const parts: (readonly string[])[] = [];
  let next = 0;
  for (const { start, removed, rows } of splices) {
    parts.push(lines.slice(next, start), rows);
    next = start + removed;
  }
  return [...parts, lines.slice(next)].flat();
}

export function removedRange({ start, removed }: Splice): LineRange {
  return [start + 1, start + removed];
}

/** Where each splice's rows lie after the edit. A deletion gives an empty range, which starts at the line below it. */
export function writtenRanges(splices: readonly Splice[]): LineRange[] {
  let shift = 0;
  return splices.map(({ start, removed, rows }) => {
    const range: LineRange = [start + shift + 1, start + shift + rows.length];
    shift += rows.length - removed;
    return range;
  });
}

export function keptRuns(splices: readonly Splice[], lineCount: number): KeptRun[] {
  let oldStart = 0;
  let newStart = 0;
  return [...splices, { start: lineCount, removed: 0, rows: [] }]
    .map(({ start, removed, rows }) => {
      const run = { oldStart, newStart, length: start - oldStart };
      oldStart = start + removed;
      newStart += run.length + rows.length;
      return run;
    })
    .filter(({ length }) => length > 0);
}

/** Where the surviving lines of `ranges` lie after the edit. */
export function followRanges(ranges: readonly LineRange[], splices: readonly Splice[]): LineRange[] {
  return mergeRanges(
    keptRuns(splices, Number.MAX_SAFE_INTEGER).flatMap(({ oldStart, newStart, length }) =>
      intersectRanges(ranges, [oldStart + 1, oldStart + length]).map(
        ([first, last]): LineRange => [first - oldStart + newStart, last - oldStart + newStart],
      ),
    ),
  );
}
