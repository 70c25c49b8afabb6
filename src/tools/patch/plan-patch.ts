// Turns a patch into edits of files and deletions, for one commit.

import { existsSync, statSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import type { EditPlan, FileEdit } from "../edit/apply-edits.ts";
import { type EditableFile, openEditable, statusOf, viewOf } from "../files/editable-file.ts";
import { type FileChange, readFileVersion } from "../files/file-change.ts";
import { mutationConflict } from "../files/file-errors.ts";
import { exists, realPathOf } from "../files/file-path.ts";
import type { ToolSession } from "../tool-session.ts";
import { assertMayOverwrite, assertNoUnseenChange } from "../write/overwrite-check.ts";
import { modeFor, openExisting } from "../write/write-file.ts";
import type { FilePatch } from "./parse-patch.ts";
import { placeHunks } from "./place-hunks.ts";

export async function planPatch(patches: readonly FilePatch[], session: ToolSession): Promise<EditPlan> {
  const edits: FileEdit[] = [];
  const deletions: FileChange[] = [];
  for (const patch of patches) {
    const path = session.resolve(patch.path);
    const name = session.nameOf(path);
    if (patch.kind === "add") edits.push(await addition(path, patch.rows, session));
    else if (patch.kind === "update") {
      const file = await openEditable(path, name);
      const edit = { file, splices: placeHunks(unmasked(patch, file, session), file.lines, name) };
      const destination = session.resolve(patch.moveTo ?? patch.path);
      if (destination === path) edits.push(edit);
      else {
        edits.push(moved(edit, destination, session));
        deletions.push({ path, before: readFileVersion(path) });
      }
    } else if (!patches.some((other) => other.kind === "add" && session.resolve(other.path) === path)) {
      // A file that is deleted and added again is being replaced, and the addition does that.
      if (!exists(path)) statusOf(path, name);
      const before = readFileVersion(path);
      const view = before && !before.isLink ? await viewOf(before.bytes, name) : undefined;
      if (view) assertNoUnseenChange({ ...view, name, realPath: realPathOf(path) }, session.snapshots);
      deletions.push({ path, before });
    }
  }
  return { edits, deletions: session.environment.writer.locate(deletions), quotesContext: true };
}

function unmasked({ hunks }: FilePatch & { kind: "update" }, file: EditableFile, session: ToolSession): typeof hunks {
  const restore = session.environment.secrets.restorerFor(file);
  // A secret may span several lines.
  const linesOf = (text: string): string[] => restore(text).split("\n");
  return hunks.map((hunk) => ({
    ...hunk,
    rows: hunk.rows.flatMap((row) => linesOf(row.text).map((text) => ({ ...row, text }))),
  }));
}

async function addition(path: string, rows: string[], session: ToolSession): Promise<FileEdit> {
  const name = session.nameOf(path);
  const existing = await openExisting(path, name);
  if (existing) assertMayOverwrite(existing, session.snapshots, rows);
  const blank = await viewOf(Buffer.of(), name.replace(/\.ipynb$/i, rows[0]?.startsWith("{") ? "" : "$&"));
  const file = existing ?? (blank && { ...blank, name, realPath: realPathOf(path), bytes: Buffer.of() });
  if (!file) throw new UserError(`${name} cannot be created as text.`);
  const splices = [{ start: 0, removed: file.lines.length, rows }];
  const mode = modeFor(file.realPath, rows[0] ?? "", existing);
  return { file, splices, endsWithNewline: true, mode, isNew: !existing };
}

function moved(edit: FileEdit, path: string, session: ToolSession): FileEdit {
  const name = session.nameOf(path);
  if (existsSync(path)) {
    throw mutationConflict("target_exists", `${edit.file.name} cannot be moved to ${name}, which exists.`);
  }
  const mode = statSync(edit.file.realPath).mode & 0o7777;
  return { ...edit, file: { ...edit.file, name, realPath: realPathOf(path) }, mode, isNew: true };
}
