import { UserError } from "../../platform/errors.ts";
import { mutationConflict } from "../files/file-errors.ts";
import type { NamedText } from "../files/inner-text.ts";
import { isSnapshotOf, linesOf, type Snapshot, type SnapshotStore } from "../hashline/snapshots.ts";
import { truncateLine } from "../output/truncate.ts";
import { diffLines } from "../text/line-diff.ts";
import { describeRanges, subtractRanges } from "../text/line-ranges.ts";
import { removedRange } from "../text/splice.ts";

const GENERATED_MARK = /@generated|auto-generated|do not edit/i;
const MARK_WITHIN_CHARS = 1_024;
const MARK_WITHIN_LINES = 40;
const MAX_NAMED_RANGES = 20;

/**
 * Refuses to replace a text that a generator owns, or to discard any of its lines that the model has not been shown.
 * Those that `newLines` keeps are not discarded.
 */
export function assertMayOverwrite(file: NamedText, snapshots: SnapshotStore, newLines: readonly string[]): void {
  const { name, text, lines } = file;
  const mark = GENERATED_MARK.exec(lines.slice(0, MARK_WITHIN_LINES).join("\n").slice(0, MARK_WITHIN_CHARS))?.[0];
  if (mark) {
    throw new UserError(`${name} is marked "${mark}". Change what it is generated from, and generate it again.`);
  }

  const seen = snapshots.latest(file.realPath);
  if (!seen) {
    if (text === "") return;
    throw mutationConflict("no_prior_observation", `${name} exists, and you have not read it. Read it first.`);
  }
  assertNoUnseenChange(file, snapshots);
  const unshown = subtractRanges([[1, lines.length]], seen.shown);
  if (unshown.length === 0) return;
  const discarded = subtractRanges(diffLines(lines, newLines).map(removedRange), seen.shown);
  if (!discarded.some(([first, last]) => lines.slice(first - 1, last).some((line) => line.trim()))) return;
  const ranges = describeRanges(unshown.slice(0, MAX_NAMED_RANGES));
  const explanation = `This would discard lines that you have not been shown. Read ${name}:${ranges} first, or use edit.`;
  throw mutationConflict("changed_since_observation", explanation);
}

export function assertNoUnseenChange({ name, realPath, text, lines }: NamedText, snapshots: SnapshotStore): void {
  const seen = snapshots.latest(realPath);
  if (!seen || isSnapshotOf(seen, text)) return;
  const explanation = `${name} has changed since you saw it${firstDifference(seen, lines)}. Read it again, and keep that work.`;
  throw mutationConflict("changed_since_observation", explanation);
}

function firstDifference(seen: Snapshot, lines: readonly string[]): string {
  const old = linesOf(seen);
  if (!old) return "";
  const index = lines.findIndex((line, at) => line !== old[at]);
  if (index < 0) return `: it now ends after line ${lines.length}`;
  return `: line ${index + 1} is now ${JSON.stringify(truncateLine(lines[index] ?? "").text)}`;
}
