// Finds where a splice of an older version belongs in the file as it is now. In any doubt, it belongs nowhere.

import { diffLines } from "../text/line-diff.ts";
import { type KeptRun, keptRuns, type Splice } from "../text/splice.ts";

/** How near to its target a change must be to hide an edited twin of it. */
const NEARBY_LINES = 3;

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
    return isUnique(run) && !mayHaveEditedTwin(old, drift, from, to) ? start + shift : undefined;
  };
}

function asPassage(lines: readonly string[]): string {
  return `\n${lines.join("\n")}\n`;
}

/**
 * If a passage is copied and the original then edited, the shortest diff pairs the old lines with the copy.
 * The sign of it is that new lines on one side of the target hold its neighbour from the other side.
 */
function mayHaveEditedTwin(old: readonly string[], drift: readonly Splice[], from: number, to: number): boolean {
  return drift.some(({ start, removed, rows }) => {
    const isAbove = start + removed <= from;
    const distance = isAbove ? from - start - removed : start - to;
    const farNeighbour = isAbove ? old[to] : old[from - 1];
    return (
      distance < NEARBY_LINES && farNeighbour !== undefined && farNeighbour.trim() !== "" && rows.includes(farNeighbour)
    );
  });
}
