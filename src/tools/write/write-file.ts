import { existsSync } from "node:fs";
import { basename } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";
import type { WriteDetails } from "../details.ts";
import { documentTypeOf } from "../documents/document-text.ts";
import { commitWrites } from "../files/commit.ts";
import { type EditableFile, isNotebookName, openEditable, viewOf } from "../files/editable-file.ts";
import { mutationConflict } from "../files/file-errors.ts";
import { realPathOf } from "../files/file-path.ts";
import { withFilesLocked } from "../files/file-queue.ts";
import { assertNoMask } from "../files/mask-guard.ts";
import { headerOf, markShown } from "../hashline/snapshots.ts";
import { isCellText } from "../notebook/cell-text.ts";
import { formatSize, plural } from "../output/truncate.ts";
import type { TargetContext } from "../targets/target.ts";
import { decodeText } from "../text/encoding.ts";
import { rewriteText } from "../text/rewrite.ts";
import { type ToolResult, textResult } from "../tool.ts";
import { assertMayOverwrite } from "./overwrite-check.ts";
import { withoutPastedRows } from "./pasted-rows.ts";

const WINDOWS_DEVICE = /^(nul|con|prn|aux|com\d|lpt\d)(\.|$)/i;

export function writeFile(
  path: string,
  written: string,
  { session, signal }: TargetContext,
): Promise<ToolResult<WriteDetails>> {
  const name = session.nameOf(path);
  if (process.platform === "win32" && WINDOWS_DEVICE.test(basename(path))) {
    throw new UserError(`${name} is the name of a device on Windows. Choose another name.`);
  }
  return withFilesLocked([path], async () => {
    const realPath = realPathOf(path);
    const existing = await openExisting(path, name);
    if (existing) assertMayOverwrite(existing, session.snapshots);
    const content = withoutPastedRows(written, existing, session);
    assertNoMask([content], existing?.text ?? "", session.environment);
    const after = await bytesFor(content, name, existing);
    const view = await viewOf(after, name);
    const makeExecutable = content.startsWith("#!") && !content.startsWith("#![") && !existing?.text.startsWith("#!");
    signal.throwIfAborted();
    commitWrites([{ name, realPath, before: existing?.bytes, after, makeExecutable }]);

    const snapshot = view && session.snapshots.observe(realPath, view.text);
    const size = view ? `${plural(view.lines.length, "line")}, ${formatSize(after.length)}` : formatSize(after.length);
    const report = [
      snapshot && headerOf(name, snapshot),
      `${existing ? "Replaced" : "Created"} ${name} (${size})${makeExecutable ? ", executable" : ""}.`,
      content !== written && "The content was read output, so its header and N: prefixes were stripped.",
      existing &&
        !Buffer.from(content).equals(after) &&
        !isNotebookName(name) &&
        "It keeps its encoding and line ends.",
    ];
    return textResult(report.filter(Boolean).join("\n"), {
      resolvedPath: path,
      ...(makeExecutable && { madeExecutable: true }),
      ...(snapshot && { snapshots: [markShown(snapshot, [[1, view.lines.length]])] }),
    });
  });
}

async function openExisting(path: string, name: string): Promise<EditableFile | undefined> {
  if (!existsSync(path)) return undefined;
  try {
    if (documentTypeOf(path)) throw new UserError(`${name} is a document, which text would destroy.`);
    return await openEditable(path, name);
  } catch (error) {
    throw mutationConflict("target_unreadable", `${messageOf(error)} To replace it all the same, remove it first.`);
  }
}

async function bytesFor(content: string, name: string, existing: EditableFile | undefined): Promise<Uint8Array> {
  if (isNotebookName(name)) return notebookBytes(content, name, existing);
  // Content that spells out its own CRs or BOM is meant byte for byte.
  const isExplicit = existing && /\r|^\ufeff/.test(content) && decodeText(existing.bytes)?.encoding === "utf-8";
  return existing && !isExplicit ? rewriteText(existing, content) : Buffer.from(content);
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
