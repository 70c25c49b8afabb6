import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";
import type { WriteDetails } from "../details.ts";
import { documentTypeOf } from "../documents/document-text.ts";
import { describeChanges } from "../edit/change-details.ts";
import { type EditableFile, isNotebookName, openEditable, viewOf } from "../files/editable-file.ts";
import { mutationConflict } from "../files/file-errors.ts";
import { realPathOf } from "../files/file-path.ts";
import { headerOf, markShown } from "../hashline/snapshots.ts";
import { isCellText } from "../notebook/cell-text.ts";
import { formatSize } from "../output/truncate.ts";
import type { TargetContext } from "../targets/target.ts";
import { decodeText } from "../text/encoding.ts";
import { rewriteText, type TextView } from "../text/text-view.ts";
import { type ToolResult, textResult } from "../tool.ts";
import { assertMayOverwrite } from "./overwrite-check.ts";
import { withoutPastedRows } from "./pasted-rows.ts";

const WINDOWS_DEVICE = /^(nul|con|prn|aux|com\d|lpt\d)(\.|$)/i;
/** Not Rust's `#![attribute]`. */
const SHEBANG = /^#!(?!\[)/;
/** Details are stored in the session. */
const MAX_PATCH_CHARS = 256 * 1024;

export async function writeFile(
  path: string,
  written: string,
  { session, ...origin }: TargetContext,
): Promise<ToolResult<WriteDetails>> {
  const name = session.nameOf(path);
  if (process.platform === "win32" && WINDOWS_DEVICE.test(basename(path))) {
    throw new UserError(`${name} is the name of a device on Windows. Choose another name.`);
  }
  const realPath = realPathOf(path);
  const existing = await openExisting(path, name);
  if (existing) assertMayOverwrite(existing, session.snapshots);
  const restored = session.environment.secrets.restorerFor({ realPath, text: existing?.text ?? "" })(written);
  const content = withoutPastedRows(restored, existing?.lines ?? [], session);
  const after = isNotebookName(name) ? await notebookBytes(content, name, existing) : textBytes(content, existing);
  const view = await viewOf(after, name);
  // A script that the user left without the bit, such as one that is only sourced, stays so.
  const makeExecutable = SHEBANG.test(content) && !SHEBANG.test(existing?.text ?? "");
  const mode = makeExecutable ? executableMode(realPath) : undefined;
  await session.environment.writer.write(
    [{ name, path: realPath, before: existing && { bytes: existing.bytes }, after: { bytes: after, mode } }],
    { ...origin, ...(view && { texts: [{ name, before: existing?.text ?? "", after: view.text }] }) },
  );

  const snapshot = view && session.snapshots.observe(realPath, view.text);
  const report = [
    snapshot && headerOf(name, snapshot),
    `${existing ? "Replaced" : "Created"} ${name} (${formatSize(after.length)}${makeExecutable ? ", executable" : ""}).`,
    content !== restored && "The content was read output, so its header and N: prefixes were stripped.",
    !Buffer.from(content).equals(after) && !isNotebookName(name) && "The file keeps its encoding and line ends.",
  ];
  return textResult(report.filter(Boolean).join("\n"), {
    resolvedPath: path,
    ...(makeExecutable && { madeExecutable: true }),
    ...(existing && view && patchOf(existing, view)),
    ...(snapshot && { snapshots: [markShown(snapshot, [[1, view.lines.length]])] }),
  });
}

async function openExisting(path: string, name: string): Promise<EditableFile | undefined> {
  if (!existsSync(path)) return undefined;
  try {
    if (documentTypeOf(path)) throw new UserError(`${name} is a document. To replace it with text, remove it first.`);
    return await openEditable(path, name);
  } catch (error) {
    throw mutationConflict("target_unreadable", messageOf(error));
  }
}

/** Lets whoever may read the file run it too. */
function executableMode(path: string): number {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0o666 & ~process.umask();
  return (mode & 0o7777) | ((mode & 0o444) >> 2);
}

function textBytes(content: string, existing: EditableFile | undefined): Uint8Array {
  if (!existing) return Buffer.from(content);
  const stored = /\r\n|^\ufeff/.test(content) ? decodeText(existing.bytes) : undefined;
  if (stored?.encoding !== "utf-8") return rewriteText(existing, content);
  // Content that spells out its own CRLFs or BOM is meant byte for byte.
  return Buffer.from(stored.bomLength > 0 ? content.replace(/^\ufeff?/, "\ufeff") : content);
}

async function notebookBytes(content: string, name: string, existing: EditableFile | undefined): Promise<Uint8Array> {
  const { parseNotebook } = await import("../notebook/notebook-view.ts");
  if (parseNotebook(content)) return Buffer.from(content);
  const notebook = existing && isCellText(existing.text) ? existing : await viewOf(Buffer.of(), name);
  if (notebook && isCellText(content)) return rewriteText(notebook, content);
  throw new UserError(
    `${name} is a notebook. Start each cell with a line such as "# %% [code]", or send its whole JSON.`,
  );
}

function patchOf({ name, text }: EditableFile, after: TextView): Pick<WriteDetails, "patch"> {
  const { patch } = describeChanges([{ name, before: text, after: after.text }]);
  return patch.length <= MAX_PATCH_CHARS ? { patch } : {};
}
