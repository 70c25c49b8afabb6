// Finds where a splice of an older version belongs in the file as it is now. In any doubt, it belongs nowhere.

import { keptRuns, type Splice } from "../text/splice.ts";

/** How many lines on each side of a target count as its passage. */
const NEARBY_LINES = 6;

/** The splice's new `start`, or undefined if its target changed or cannot be told from another passage. */
export type Rebase = (splice: Splice) => number | undefined;

/** Our own edits are known exactly, so calls that were sent together behave as one script. */
export function rebaseOverEdits(edits: readonly (readonly Splice[])[]): Rebase {
  return (splice) => {
    let { start } = splice;
    for (const edit of edits) {
      const moved = { ...splice, start };
      if (edit.some((other) => collides(other, moved))) return undefined;
      for (const other of edit) if (precedes(other, moved)) start += other.rows.length - other.removed;
    }
    return start;
  };
}

function collides(a: Splice, b: Splice): boolean {
  return a.start < b.start + b.removed && b.start < a.start + a.removed;
}

function precedes(earlier: Splice, splice: Splice): boolean {
  if (earlier.start !== splice.start) return earlier.start < splice.start;
  return earlier.removed === 0 && (splice.removed > 0 || splice.leadsNext === true || !earlier.leadsNext);
}

/**
 * Someone else's changes are known only from a diff, which may pair the wrong one of two like lines. So the pairing
 * is believed only if the unchanged text above the target, and that below it, would each find the place alone.
 */
export function rebaseOverDrift(old: readonly string[], live: readonly string[], drift: readonly Splice[]): Rebase {
  const runs = keptRuns(drift, old.length);
  const wasCopied = copyDetector(old, live);
  const texts = [old, live].map(asPassage);
  const isUnique = (from: number, to: number): boolean => {
    const passage = asPassage(old.slice(from, to));
    return texts.every((text) => text.indexOf(passage, text.indexOf(passage) + 1) < 0);
  };

  return ({ start, removed, leadsNext }) => {
    const from = removed > 0 || leadsNext ? start : start - 1;
    const to = from + Math.max(1, removed);
    const run = runs.find(({ oldStart, length }) => oldStart <= from && to <= oldStart + length);
    if (!run) return undefined;
    const { oldStart, newStart, length } = run;
    const opensFile = oldStart === 0 && newStart === 0;
    const endsFile = oldStart + length === old.length && newStart + length === live.length;
    const isPinned = (opensFile || isUnique(oldStart, to)) && (endsFile || isUnique(from, oldStart + length));
    return isPinned && !wasCopied(from, to) ? start + newStart - oldStart : undefined;
  };
}

function asPassage(lines: readonly string[]): string {
  return `\n${lines.join("\n")}\n`;
}

/**
 * Of a passage and its copy, a diff cannot know which is the original, however either has been edited since.
 * The sign of a copy is that a line of the target has multiplied, or a line near it that used to be unique.
 */
function copyDetector(old: readonly string[], live: readonly string[]): (from: number, to: number) => boolean {
  const before = countLines(old);
  const now = countLines(live);
  const hasMultiplied = (line: string): boolean => (now.get(line) ?? 0) > (before.get(line) ?? 0);
  return (from, to) => {
    const nearby = old.slice(Math.max(0, from - NEARBY_LINES), to + NEARBY_LINES);
    return [...old.slice(from, to), ...nearby.filter((line) => before.get(line) === 1)].some(hasMultiplied);
  };
}

/** Brackets and blank lines are not counted, since they multiply with any new code. */
function countLines(lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) if (/[\p{L}\p{N}]/u.test(line)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}
