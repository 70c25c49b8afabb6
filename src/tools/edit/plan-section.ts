// Checks one file's hunks against what the model has seen, and places them in the file as it is now.

import { messageOf, UserError } from "../../platform/errors.ts";
import type { EditableFile } from "../files/editable-file.ts";
import type { Rebase } from "../hashline/rebase.ts";
import { repairBoundaries } from "../hashline/repair.ts";
import { findOverlap, namedRange, type Resolution, type ResolvedHunk, resolveHunks } from "../hashline/resolve.ts";
import type { Hunk, Section } from "../hashline/script.ts";
import { isSnapshotOf, linesOf, type Snapshot, type SnapshotStore } from "../hashline/snapshots.ts";
import { syntaxOf } from "../hashline/syntax.ts";
import { type LineRange, subtractRanges } from "../text/line-ranges.ts";
import { inApplyOrder, removedRange } from "../text/splice.ts";
import type { FileEdit } from "./apply-edits.ts";
import { driftSince } from "./drift.ts";
import type { Rejection } from "./rejection.ts";

export async function planSection(
  section: Section,
  file: EditableFile,
  snapshots: SnapshotStore,
): Promise<FileEdit | Rejection> {
  const { tag, hunks } = section;
  const warnings = section.warnings.map((warning) => `Warning: ${warning}`);
  const stale = (cause: string): Rejection => ({
    name: file.name,
    lines: file.lines,
    problem: `${cause} Check the current lines below, or read the file, and send the edit again with this tag:`,
    snapshot: snapshots.observe(file.realPath, file.text),
    marked: hunks.map(namedRange).filter((range) => range !== undefined),
  });
  const changed = `${file.name} has changed since tag ${tag}`;

  const base = tag ? snapshots.find(file.realPath, tag) : snapshots.observe(file.realPath, file.text);
  if (!base) return stale(`${tag} is not a tag that this session gave for ${file.name}.`);
  const isCurrent = isSnapshotOf(base, file.text);
  const lines = isCurrent || hunks.every(isAtAnEnd) ? file.lines : linesOf(base);
  if (!lines) return stale(`${changed}.`);

  const { splices, notes } = await resolve(hunks, lines, file.name);
  const unseen = subtractRanges(splices.map(linesToHaveSeen), base.shown);
  if (unseen.length > 0) return unseenRejection(file.name, base, lines, unseen);
  if (isCurrent) return { file, splices, notes: [...warnings, ...notes] };

  const drift = driftSince(base, file, snapshots);
  const rebased = rebaseAll(splices, drift?.rebase, file.lines.length);
  if (!rebased) {
    return stale(`${changed}: the lines that you name are different, or can no longer be told from others like them.`);
  }
  const warning = `Warning: ${changed}. Your hunks were moved to the same lines as they now stand; use the new tag and numbers.`;
  return { file, splices: rebased, notes: [...warnings, ...notes, warning], alreadyShown: drift?.stillShown };
}

/** Undefined if any of them has lost its place. */
function rebaseAll(splices: ResolvedHunk[], rebase: Rebase | undefined, lineCount: number): ResolvedHunk[] | undefined {
  const startOf = (splice: ResolvedHunk): number | undefined => {
    const { kind } = splice.hunk.place;
    if (kind === "head") return 0;
    return kind === "tail" ? lineCount : rebase?.(splice);
  };
  const moved = splices.flatMap((splice) => {
    const start = startOf(splice);
    return start === undefined ? [] : [{ ...splice, start }];
  });
  const ordered = inApplyOrder(moved);
  return moved.length === splices.length && !findOverlap(ordered) ? ordered : undefined;
}

function isAtAnEnd({ place }: Hunk): boolean {
  return place.kind === "head" || place.kind === "tail";
}

async function resolve(hunks: Hunk[], lines: string[], name: string): Promise<Resolution> {
  const syntax = syntaxOf(name);
  try {
    const resolved = await resolveHunks(hunks, lines, syntax);
    const repaired = await repairBoundaries(resolved.splices, lines, syntax);
    return { splices: repaired.splices, notes: [...resolved.notes, ...repaired.notes] };
  } catch (error) {
    throw error instanceof UserError ? new UserError(`Nothing was changed. ${name}: ${messageOf(error)}`) : error;
  }
}

/** A block is named by its opener, so that is all that need have been shown. */
function linesToHaveSeen(splice: ResolvedHunk): LineRange {
  const [first, last] = removedRange(splice);
  return [first, splice.hunk.place.kind === "block" ? first : last];
}

function unseenRejection(name: string, snapshot: Snapshot, lines: string[], unseen: LineRange[]): Rejection {
  const problem =
    `The edit removes lines of ${name} that you have not been shown in full. ` +
    "They are marked below. If they should go, send the same edit again:";
  return { name, lines, snapshot, problem, marked: unseen };
}
