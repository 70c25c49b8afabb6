import { UserError } from "../../platform/errors.ts";
import type { ReadDetails, TruncationDetails } from "../details.ts";
import { documentTypeOf } from "../documents/document-text.ts";
import { isNotebookName, MAX_EDITABLE_BYTES, readWholeFile, statusOf, viewOf } from "../files/editable-file.ts";
import { exists, realPathOf } from "../files/file-path.ts";
import { headerOf, markShown } from "../hashline/snapshots.ts";
import { sniffImageType } from "../images.ts";
import type { Selector } from "../targets/selector.ts";
import type { TargetContext } from "../targets/target.ts";
import type { TextView } from "../text/text-view.ts";
import { type ToolResult, textResult } from "../tool.ts";
import { linesInContext } from "./in-context.ts";
import { LinePager } from "./line-pager.ts";
import { binaryError, presentContent } from "./present-content.ts";
import { showConflicts } from "./read-conflicts.ts";
import { selectParts } from "./select-parts.ts";

/** Images and documents must be held whole to be converted. */
const MAX_CONVERTED_BYTES = 128 * 1024 ** 2;

export async function readLocal(
  path: string,
  selector: Selector,
  context: TargetContext,
): Promise<ToolResult<ReadDetails>> {
  const { session } = context;
  const name = session.nameOf(path);
  if (!exists(path)) {
    const { adviseOnMissing } = await import("../search/similar-paths.ts");
    throw new UserError(`${name} does not exist. ${await adviseOnMissing(name, context)}`);
  }
  const status = statusOf(path, name);
  if (status.isDirectory()) return (await import("./directory.ts")).readDirectory(path, selector, session);

  const isDocument = !selector.raw && documentTypeOf(path) !== undefined;
  if (status.size > MAX_EDITABLE_BYTES && !isDocument && !sniffImageType(await Bun.file(path).slice(0, 32).bytes())) {
    return (await import("./read-large.ts")).readLarge(path, selector, context);
  }
  const bytes = readWholeFile(path, name, MAX_CONVERTED_BYTES, status);
  if (isDocument || sniffImageType(bytes)) {
    return presentContent({ name, bytes }, { selector, source: "document" }, session);
  }
  const view = await viewOf(bytes, name);
  if (!view) throw binaryError(name);
  if (selector.raw && isNotebookName(name)) {
    return presentContent({ name, bytes }, { selector, source: "file", place: { path, inner: "raw" } }, session);
  }
  return readText(path, view, selector, context);
}

async function readText(
  path: string,
  { text, lines }: TextView,
  selector: Selector,
  { session, isForProgram }: TargetContext,
): Promise<ToolResult<ReadDetails>> {
  const name = session.nameOf(path);
  const meta = { source: "file", sourcePath: path } as const;
  const snapshot = session.snapshots.observe(realPathOf(path), text);
  const page = session.newPage();
  const header = headerOf(name, snapshot);
  if (!selector.raw) page.note(header);
  let truncation: TruncationDetails | undefined;
  if (selector.conflicts) {
    showConflicts({ path, lines, snapshot }, page, session.conflicts);
  } else {
    const wanted = isForProgram && !selector.names ? selector : await selectParts({ name, lines }, selector, page);
    const isNew = isForProgram || selector.raw || snapshot.shown.length === 0;
    const known = isNew ? [] : linesInContext(header, session.environment.resultsInContext());
    truncation = wanted && new LinePager(page, name, wanted).show(lines, known);
  }
  const snapshots = [markShown(snapshot, page.takeShown())];
  return textResult(page.text, { meta, snapshots, ...(truncation && { truncation }) });
}
