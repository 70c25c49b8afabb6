import { UserError } from "../../platform/errors.ts";
import type { EditableFile } from "../files/editable-file.ts";
import { mutationConflict } from "../files/file-errors.ts";
import { isSnapshotOf, linesOf, type Snapshot, type SnapshotStore } from "../hashline/snapshots.ts";
import { truncateLine } from "../output/truncate.ts";
import { describeRanges, subtractRanges } from "../text/line-ranges.ts";

const GENERATED_MARK = /@generated|auto-generated|do not edit/i;
const MARK_WITHIN_CHARS = 1_024;
const MARK_WITHIN_LINES = 40;

/** Refuses to replace a file that a generator owns, or that holds anything which the model may not know of. */
export function assertMayOverwrite(file: EditableFile, snapshots: SnapshotStore): void {
  const { name, text, lines } = file;
  const mark = GENERATED_MARK.exec(lines.slice(0, MARK_WITHIN_LINES).join("\n").slice(0, MARK_WITHIN_CHARS))?.[0];
  if (mark) {
    throw new UserError(`${name} is marked "${mark}". Change what it is generated from, and generate it again.`);
  }

  const seen = snapshots.latest(file.realPath);
  if (!seen) {
    if (text === "") return;
    throw mutationConflict(
      "no_prior_observation",
      `${name} exists, and you have not read it. Read it, then edit or write it.`,
    );
  }
  if (!isSnapshotOf(seen, text)) {
    const explanation = `${name} has changed since you saw it${firstDifference(seen, lines)}. Read it again, and keep that work.`;
    throw mutationConflict("changed_since_observation", explanation);
  }
  const unseen = seen.needsFullRead ? subtractRanges([[1, lines.length]], seen.shown).slice(0, 20) : [];
  if (unseen.length > 0) {
    const explanation = `${name} may hold changes that you have not seen. Read ${name}:${describeRanges(unseen)} first, or use edit.`;
    throw mutationConflict("changed_since_observation", explanation);
  }
}

function firstDifference(seen: Snapshot, lines: readonly string[]): string {
  const old = linesOf(seen);
  if (!old) return "";
  const index = lines.findIndex((line, at) => line !== old[at]);
  if (index < 0) return `: it now ends after line ${lines.length}`;
  return `: line ${index + 1} is now ${JSON.stringify(truncateLine(lines[index] ?? "").text)}`;
}
