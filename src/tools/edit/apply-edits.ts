// The last steps of every edit: new bytes, one commit for all the files, new tags, and the report.

import { plural } from "../../platform/plural.ts";
import type { EditDetails, SnapshotRecord } from "../details.ts";
import { type EditableFile, viewOf } from "../files/editable-file.ts";
import type { NamedChange } from "../files/file-change.ts";
import { refusal } from "../files/file-errors.ts";
import { headerOf, markShown, type Snapshot } from "../hashline/snapshots.ts";
import type { TargetContext } from "../targets/target.ts";
import { diffLines, narrowSplices } from "../text/line-diff.ts";
import { intersectRanges, type LineRange, mergeRanges, subtractRanges } from "../text/line-ranges.ts";
import { followRanges, removedRange, spliceLines, writtenRanges } from "../text/splice.ts";
import type { TextChange } from "../text/splice-bytes.ts";
import type { TextView } from "../text/text-view.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { describeChanges, textVersionsOf } from "./change-details.ts";
import { confirmComputed, confirmTyped, type EditSplice } from "./confirmation.ts";
import { syntaxNotice } from "./syntax-notice.ts";

const MAX_NOTES = 20;
/** How many of the rows that a pattern made are shown, shared among the files. */
const SAMPLE_ROWS = 16;
/** Further files that only a pattern changed are just counted. */
const LISTED_FILES = 30;

export interface FileEdit extends TextChange {
  file: EditableFile;
  splices: readonly EditSplice[];
  notes?: string[];
  /** Lines of `file` that the model knows from an older version. */
  alreadyShown?: LineRange[] | undefined;
  /** Nothing is at its path yet. */
  isNew?: boolean;
  mode?: number | undefined;
}

/** All that one call does. */
export interface EditPlan<Edit = FileEdit> {
  edits: readonly Edit[];
  deletions?: readonly NamedChange[];
  /** The call quoted the lines around each change, so its result need not. */
  quotesContext?: boolean;
}

export interface PreparedEdit extends FileEdit {
  bytes: Uint8Array;
  after: TextView;
}

export async function prepareEdit(edit: FileEdit, session: ToolSession): Promise<PreparedEdit> {
  const { file, endsWithNewline } = edit;
  const restore = session.environment.secrets.restorerFor(file);
  const splices = edit.splices.map((splice) => ({ ...splice, rows: splice.rows.map(restore) }));
  const narrowed = narrowSplices(file.lines, splices);
  const bytes = file.bytesAfter({ splices: narrowed, endsWithNewline });
  const after = await viewOf(bytes, file.name);
  if (!after) throw refusal(`A NUL character would make ${file.name} binary. Write it as an escape.`);
  // A notebook's cells are renumbered, so its text is not always what the splices alone would give.
  const isAsSpliced = Bun.deepEquals(after.lines, spliceLines(file.lines, splices));
  return { ...edit, bytes, after, splices: isAsSpliced ? splices : diffLines(file.lines, after.lines) };
}

export async function applyEdits(
  { edits, deletions = [], quotesContext = false }: EditPlan<PreparedEdit>,
  { session, ...origin }: TargetContext,
): Promise<ToolResult<EditDetails>> {
  const changes = edits.map(({ file: { name, realPath, bytes: old }, bytes, isNew, mode }): NamedChange => {
    return { name, path: realPath, before: isNew ? undefined : { bytes: old }, after: { bytes, mode } };
  });
  const texts = [
    ...edits.map(({ file, after, isNew }) => ({ name: file.name, before: isNew ? "" : file.text, after: after.text })),
    ...deletions.map(textVersionsOf),
  ];
  await session.environment.writer.write([...changes, ...deletions], { ...origin, texts });

  const page = session.newPage();
  const snapshots: SnapshotRecord[] = [];
  const unlisted: PreparedEdit[] = [];
  for (const [index, edit] of edits.entries()) {
    const { file, after, splices } = edit;
    const snapshot = recordEdit(edit, session);
    const notice = await syntaxNotice({ name: file.name, before: file.text, after: after.text }, session);
    const notes = [notice ?? [], edit.notes ?? []].flat();
    if (index >= LISTED_FILES && notes.length === 0 && splices.every(({ isComputed }) => isComputed)) {
      unlisted.push(edit);
    } else {
      page.note(headerOf(file.name, snapshot));
      for (const note of notes.slice(0, MAX_NOTES)) page.note(note);
      if (notes.length > MAX_NOTES) page.note(`[${notes.length - MAX_NOTES} more notes are left out.]`);
      const samples = Math.max(Math.floor(SAMPLE_ROWS / edits.length), index < SAMPLE_ROWS ? 1 : 0);
      confirmTyped(page, after.lines, splices, quotesContext);
      confirmComputed(page, after.lines, splices, samples);
    }
    snapshots.push(markShown(snapshot, page.takeShown()));
  }
  if (unlisted.length > 0)
    page.note(`[${plural(unlisted.length, "more file")} changed, up to ${unlisted.at(-1)?.file.name}.]`);
  for (const { name } of deletions) page.note(`Deleted ${name}.`);
  return textResult(page.text, { ...describeChanges(texts), snapshots });
}

function recordEdit({ file, after, splices, alreadyShown = [] }: PreparedEdit, { snapshots }: ToolSession): Snapshot {
  const before = snapshots.observe(file.realPath, file.text);
  const seen = mergeRanges([...before.shown, ...alreadyShown]);
  // The model knows what a pattern made of a line only if it knew the line.
  const isKnown = (splice: EditSplice | undefined): boolean =>
    !splice?.isComputed || subtractRanges([removedRange(splice)], seen).length === 0;
  const written = writtenRanges(splices).filter((_, index) => isKnown(splices[index]));
  const snapshot = snapshots.recordEdit(before, after.text, splices);
  markShown(snapshot, intersectRanges([...followRanges(seen, splices), ...written], [1, after.lines.length]));
  return snapshot;
}
