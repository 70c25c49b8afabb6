// The last steps of every edit: new bytes, one commit for all the files, new tags, and the report.

import { UserError } from "../../platform/errors.ts";
import type { EditDetails, SnapshotRecord } from "../details.ts";
import { type EditableFile, viewOf } from "../files/editable-file.ts";
import { headerOf, markShown, type Snapshot } from "../hashline/snapshots.ts";
import type { TargetContext } from "../targets/target.ts";
import { diffLines, narrowSplices } from "../text/line-diff.ts";
import { intersectRanges, type LineRange, padRanges, subtractRanges } from "../text/line-ranges.ts";
import { CONTEXT_ROW_BYTES, type RowPage } from "../text/row-page.ts";
import { followRanges, spliceLines, writtenRanges } from "../text/splice.ts";
import type { TextChange } from "../text/splice-bytes.ts";
import type { TextView } from "../text/text-view.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { describeChanges } from "./change-details.ts";

const CONTEXT_LINES = 4;
/** Of a long run of new rows only the ends are echoed: the model has just written the rest. */
const ECHOED_AT_EACH_END = 12;
const MAX_NOTES = 20;

export interface FileEdit extends TextChange {
  file: EditableFile;
  notes: string[];
  /** Lines of `file` that the model knows from an older version. */
  alreadyShown?: LineRange[] | undefined;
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
  if (!after) {
    throw new UserError(`Nothing was changed. A NUL character would make ${file.name} binary. Write it as an escape.`);
  }
  // A notebook's cells are renumbered, so its text is not always what the splices alone would give.
  const isAsSpliced = Bun.deepEquals(after.lines, spliceLines(file.lines, splices));
  return { ...edit, bytes, after, splices: isAsSpliced ? splices : diffLines(file.lines, after.lines) };
}

export async function applyEdits(
  edits: readonly PreparedEdit[],
  { session, ...origin }: TargetContext,
): Promise<ToolResult<EditDetails>> {
  const texts = edits.map(({ file, after }) => ({ name: file.name, before: file.text, after: after.text }));
  await session.environment.writer.write(
    edits.map(({ file, bytes }) => ({
      name: file.name,
      path: file.realPath,
      before: { bytes: file.bytes },
      after: { bytes },
    })),
    { ...origin, texts },
  );
  const page = session.newPage();
  const snapshots = edits.map((edit) => report(edit, recordEdit(edit, session), page));
  return textResult(page.text, { ...describeChanges(texts), snapshots });
}

function recordEdit({ file, after, splices, alreadyShown = [] }: PreparedEdit, { snapshots }: ToolSession): Snapshot {
  const before = snapshots.observe(file.realPath, file.text, { isGlimpse: true });
  const shown = followRanges([...before.shown, ...alreadyShown], splices);
  const snapshot = snapshots.recordEdit(before, after.text, splices);
  markShown(snapshot, intersectRanges([...shown, ...writtenRanges(splices)], [1, after.lines.length]));
  return snapshot;
}

function report({ file, after, splices, notes }: PreparedEdit, snapshot: Snapshot, page: RowPage): SnapshotRecord {
  page.note(headerOf(file.name, snapshot));
  for (const note of notes.slice(0, MAX_NOTES)) page.note(note);
  if (notes.length > MAX_NOTES) page.note(`[${notes.length - MAX_NOTES} more notes are left out.]`);
  const written = writtenRanges(narrowSplices(file.lines, splices));
  const middles = written.map(([first, last]): LineRange => [first + ECHOED_AT_EACH_END, last - ECHOED_AT_EACH_END]);
  const echoed = subtractRanges(padRanges(written, CONTEXT_LINES, CONTEXT_LINES, after.lines.length), middles);
  if (!page.addRanges(after.lines, echoed, () => ({ maxBytes: CONTEXT_ROW_BYTES }))) {
    page.note("[The edit was applied in full; the rest of it is not shown.]");
  }
  return markShown(snapshot, page.takeShown());
}
