import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import type { WriteDetails } from "../details.ts";
import { documentTypeOf } from "../documents/document-text.ts";
import { describeChanges } from "../edit/change-details.ts";
import { syntaxNotice } from "../edit/syntax-notice.ts";
import { type EditableFile, isNotebookName, openEditable, viewOf } from "../files/editable-file.ts";
import { mutationConflict } from "../files/file-errors.ts";
import { realPathOf } from "../files/file-path.ts";
import { innerText, type NamedText, recordShown } from "../files/inner-text.ts";
import { headerOf } from "../hashline/snapshots.ts";
import { isCellText } from "../notebook/cell-text.ts";
import { formatSize } from "../output/truncate.ts";
import type { TargetContext } from "../targets/target.ts";
import { decodeText } from "../text/encoding.ts";
import { rewriteText } from "../text/text-view.ts";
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
  const restored = session.environment.secrets.restorerFor({ realPath, text: existing?.text ?? "" })(written);
  const content = withoutPastedRows(restored, existing?.lines ?? [], session);
  const after = isNotebookName(name) ? await notebookBytes(content, name, existing) : textBytes(content, existing);
  const view = await viewOf(after, name);
  // A notebook's JSON holds outputs too, so it is that which the model must know before it replaces it.
  const isJson = isNotebookName(name) && !isCellText(content);
  const jsonOf = (bytes: Uint8Array): NamedText =>
    innerText(`${name}:raw`, { path, inner: "raw" }, decodeText(bytes)?.lines ?? []);
  if (existing && isJson && isCellText(existing.text))
    assertMayOverwrite(jsonOf(existing.bytes), session.snapshots, jsonOf(after).lines);
  else if (existing) assertMayOverwrite(existing, session.snapshots, view?.lines ?? []);
  const mode = modeFor(realPath, content, existing);
  const change = { name, path: realPath, before: existing && { bytes: existing.bytes }, after: { bytes: after, mode } };
  const text = view && { name, before: existing?.text ?? "", after: view.text };
  await session.environment.writer.write([change], { ...origin, texts: text && [text] });

  const snapshot = view && recordShown({ ...view, name, realPath }, session.snapshots);
  const snapshots = [snapshot ?? [], isJson ? recordShown(jsonOf(after), session.snapshots) : []].flat();
  const size = view ? plural(view.lines.length, "line") : formatSize(after.length);
  const report = [
    snapshot && headerOf(name, snapshot),
    `${existing ? "Replaced" : "Created"} (${size}${mode ? ", executable" : ""}).`,
    text && (await syntaxNotice(text, session)),
    content !== restored && "The content was read output, so its header and N: prefixes were stripped.",
    !Buffer.from(content).equals(after) && !isNotebookName(name) && "The file keeps its encoding and line ends.",
  ];
  const patch = existing && text && describeChanges([text]).patch;
  return textResult(report.filter(Boolean).join("\n"), {
    resolvedPath: path,
    ...(mode !== undefined && { madeExecutable: true }),
    ...(patch && patch.length <= MAX_PATCH_CHARS && { patch }),
    snapshots,
  });
}

export async function openExisting(path: string, name: string): Promise<EditableFile | undefined> {
  if (!existsSync(path)) return undefined;
  try {
    if (documentTypeOf(path)) throw new UserError(`${name} is a document. To replace it with text, remove it first.`);
    return await openEditable(path, name);
  } catch (error) {
    throw mutationConflict("target_unreadable", messageOf(error));
  }
}

/** A new script may be run by whoever may read it. Undefined for any other file. */
export function modeFor(path: string, content: string, existing: EditableFile | undefined): number | undefined {
  // A script that the user left without the bit, such as one that is only sourced, stays so.
  if (!SHEBANG.test(content) || SHEBANG.test(existing?.text ?? "")) return undefined;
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
