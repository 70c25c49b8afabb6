import type { EditableFile } from "../files/editable-file.ts";
import { type Rebase, rebaseOverDrift, rebaseOverEdits } from "../hashline/rebase.ts";
import { isSnapshotOf, linesOf, type Snapshot, type SnapshotStore } from "../hashline/snapshots.ts";
import { diffLines } from "../text/line-diff.ts";
import { type LineRange, subtractRanges } from "../text/line-ranges.ts";
import { followRanges, writtenRanges } from "../text/splice.ts";

export interface Drift {
  rebase: Rebase;
  /** The lines of the live file that the model saw, unchanged, in the older version. */
  stillShown: LineRange[];
}

/** How `file` has moved on from `base`; undefined if we no longer hold what is needed to tell. */
export function driftSince(base: Snapshot, file: EditableFile, snapshots: SnapshotStore): Drift | undefined {
  const latest = snapshots.latest(file.realPath);
  const ownEdits = latest && isSnapshotOf(latest, file.text) ? snapshots.editsSince(base) : undefined;
  if (ownEdits) return { rebase: rebaseOverEdits(ownEdits), stillShown: ownEdits.reduce(followRanges, base.shown) };
  const old = linesOf(base);
  if (!old) return undefined;

  const changes = diffLines(old, file.lines);
  // A deletion leaves no line that could count as unseen, so the line beside it stands in.
  const seams = writtenRanges(changes)
    .filter(([first, last]) => first > last)
    .map(([below]): LineRange => [Math.min(below, file.lines.length), below]);
  return {
    rebase: rebaseOverDrift({ name: file.name, old, live: file.lines }, changes),
    stillShown: subtractRanges(followRanges(base.shown, changes), seams),
  };
}
