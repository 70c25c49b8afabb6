// Finds where a splice of an older version belongs in the file as it is now. In any doubt, it belongs nowhere.

import { diffLines } from "../text/line-diff.ts";
import { type KeptRun, keptRuns, type Splice } from "../text/splice.ts";

/** How many lines on each side of a target count as its passage. */
const NEARBY_LINES = 2;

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

/** Someone else's changes are known only from a diff, which may pair the wrong one of two like passages. */
export function rebaseOverDrift(old: readonly string[], live: readonly string[], drift: readonly Splice[]): Rebase {
  const runs = keptRuns(drift, old.length);
  const runsFromEnd = keptRuns(diffLines(old.toReversed(), live.toReversed()), old.length).map(
    ({ oldStart, newStart, length }) => ({
      oldStart: old.length - oldStart - length,
      newStart: live.length - newStart - length,
      length,
    }),
  );
  const wasCopied = copyDetector(old, drift);
  const texts = [old, live].map(asPassage);
  const isUnique = ({ oldStart, length }: KeptRun): boolean => {
    const passage = asPassage(old.slice(oldStart, oldStart + length));
    return texts.every((text) => text.indexOf(passage, text.indexOf(passage) + 1) < 0);
  };

  return ({ start, removed, leadsNext }) => {
    const from = removed > 0 || leadsNext ? start : start - 1;
    const to = from + Math.max(1, removed);
    const holdsTarget = ({ oldStart, length }: KeptRun): boolean => oldStart <= from && to <= oldStart + length;
    const [run, runFromEnd] = [runs.find(holdsTarget), runsFromEnd.find(holdsTarget)];
    if (!run || !runFromEnd) return undefined;
    const shift = run.newStart - run.oldStart;
    if (shift !== runFromEnd.newStart - runFromEnd.oldStart) return undefined;
    return isUnique(run) && !wasCopied(from, to) ? start + shift : undefined;
  };
}

function asPassage(lines: readonly string[]): string {
  return `\n${lines.join("\n")}\n`;
}

/**
 * Of a passage and its copy, a diff cannot know which is the original, however either has been edited since.
 * The sign of a copy is that a line in or beside the target occurs more often than it did.
 */
function copyDetector(old: readonly string[], drift: readonly Splice[]): (from: number, to: number) => boolean {
  const gains = new Map<string, number>();
  for (const { start, removed, rows } of drift) {
    for (const line of rows) gains.set(line, (gains.get(line) ?? 0) + 1);
    for (const line of old.slice(start, start + removed)) gains.set(line, (gains.get(line) ?? 0) - 1);
  }
  return (from, to) => {
    const [top, bottom] = [Math.max(0, from - NEARBY_LINES), to + NEARBY_LINES];
    // Closing brackets multiply with any new code, so they count only if a change is close by.
    const isChangeNear = drift.some(({ start, removed }) => start + removed > from - NEARBY_LINES && start < bottom);
    const telling = isChangeNear ? /\S/ : /[\p{L}\p{N}]/u;
    return old.slice(top, bottom).some((line) => (gains.get(line) ?? 0) > 0 && telling.test(line));
  };
}
