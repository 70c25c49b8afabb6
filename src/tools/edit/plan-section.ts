// Checks one file's hunks against what the model has seen, and places them in the file as it is now.

import type { EditableFile } from "../files/editable-file.ts";
import { repairBoundaries } from "../hashline/repair.ts";
import { namedRange, type ResolvedHunk, resolveHunks } from "../hashline/resolve.ts";
import type { Section } from "../hashline/script.ts";
import { isSnapshotOf, linesOf, type SnapshotStore } from "../hashline/snapshots.ts";
import { type LineRange, subtractRanges } from "../text/line-ranges.ts";
import { findOverlap, inApplyOrder, removedRange } from "../text/splice.ts";
import type { FileEdit } from "./apply-edits.ts";
import { type Drift, driftSince } from "./drift.ts";
import type { Rejection } from "./rejection.ts";

export async function planSection(
  section: Section,
  file: EditableFile,
  snapshots: SnapshotStore,
): Promise<FileEdit | Rejection> {
  const { tag, hunks } = section;
  const warnings = section.warnings.map((warning) => `Warning: ${warning}`);
  const marked = hunks.map(namedRange).filter((range) => range !== undefined);
  const stale = (cause: string): Rejection => ({
    name: file.name,
    lines: file.lines,
    problem: `${cause} Check the current lines below, or read the file, and send the edit again with this tag:`,
    snapshot: snapshots.observe(file.realPath, file.text),
    marked,
  });
  const changed = `${file.name} has changed since tag ${tag}`;

  const base = tag ? snapshots.find(file.realPath, tag) : snapshots.observe(file.realPath, file.text);
  if (!base) return stale(`${tag} is not a tag that this session gave for ${file.name}.`);
  const isCurrent = isSnapshotOf(base, file.text);
  const lines = isCurrent || marked.length === 0 ? file.lines : linesOf(base);
  if (!lines) return stale(`${changed}.`);

  const { splices, notes } = await repairBoundaries(await resolveHunks(hunks, lines, file.name), lines, file.name);
  const unseen = subtractRanges(splices.map(linesToHaveSeen), base.shown);
  if (unseen.length > 0) {
    const problem = `The edit removes lines of ${file.name} that you have not been shown in full. They are marked below. If they should go, send the same edit again:`;
    return { name: file.name, lines, snapshot: base, problem, marked: unseen };
  }
  if (isCurrent) return { file, splices, notes: [...warnings, ...notes] };

  const drift = driftSince(base, file, snapshots);
  const rebased = rebaseAll(splices, drift, file.lines.length);
  if (!rebased) {
    return stale(`${changed}: the lines that you name are different, or can no longer be told from others like them.`);
  }
  const warning = `Warning: ${changed}. Your hunks were moved to the same lines as they now stand; use the new tag and numbers.`;
  return { file, splices: rebased, notes: [...warnings, ...notes, warning], alreadyShown: drift?.stillShown };
}

/** Undefined if any of them has lost its place. */
function rebaseAll(splices: ResolvedHunk[], drift: Drift | undefined, lineCount: number): ResolvedHunk[] | undefined {
  const moved = splices.flatMap((splice) => {
    const { kind } = splice.hunk.place;
    const start = kind === "head" || kind === "tail" ? { head: 0, tail: lineCount }[kind] : drift?.rebase(splice);
    return start === undefined ? [] : [{ ...splice, start }];
  });
  const ordered = inApplyOrder(moved);
  return moved.length === splices.length && !findOverlap(ordered) ? ordered : undefined;
}

/** A block is named by its opener, so that is all that need have been shown. */
function linesToHaveSeen(splice: ResolvedHunk): LineRange {
  const [first, last] = removedRange(splice);
  return [first, splice.hunk.place.kind === "block" ? first : last];
}
