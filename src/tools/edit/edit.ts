import { statSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import { type EditableFile, openEditable } from "../files/editable-file.ts";
import { parseScript, type Section } from "../hashline/script.ts";
import type { TargetContext } from "../targets/target.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { applyEdits, type FileEdit, prepareEdit } from "./apply-edits.ts";
import type { EditInput } from "./edit-tool.ts";
import { planSection } from "./plan-section.ts";
import { type Rejection, rejectionResult } from "./rejection.ts";
import { replacementChange } from "./text-replacements.ts";

/** A model that sends the same idle edit this many times is stuck, and a mere notice has not moved it. */
const IDLE_EDITS_TO_ERROR = 3;

/** The caller holds the lock of every file. */
export async function edit(input: EditInput, context: TargetContext): Promise<ToolResult> {
  const { session } = context;
  const finish = (edits: FileEdit[]): Promise<ToolResult> => commitUnlessIdle(edits, JSON.stringify(input), context);
  if ("edits" in input) {
    const path = session.resolve(input.path);
    const file = await openEditable(path, session.nameOf(path));
    const restore = session.environment.secrets.restorerFor(file);
    const edits = input.edits.map(({ oldText, newText }) => ({ oldText: restore(oldText), newText: restore(newText) }));
    return finish([{ file, ...replacementChange(file, edits, file.name), notes: [] }]);
  }
  const sections = parseScript(input.input).map((section) => ({ ...section, path: session.resolve(section.path) }));
  const { edits, rejections } = await planSections(sections, session);
  return rejections.length > 0 ? rejectionResult(rejections, session) : finish(edits);
}

async function planSections(
  sections: Section[],
  session: ToolSession,
): Promise<{ edits: FileEdit[]; rejections: Rejection[] }> {
  const identities = new Map<string, string>();
  const edits: FileEdit[] = [];
  const rejections: Rejection[] = [];
  for (const section of sections) {
    const file = await openEditable(section.path, session.nameOf(section.path));
    const twin = identities.get(identityOf(file));
    if (twin) {
      throw new UserError(
        `Nothing was changed. ${twin} and ${file.name} are one file. Put its hunks under one header.`,
      );
    }
    identities.set(identityOf(file), file.name);
    const plan = await planSection(section, file, session.snapshots);
    if ("problem" in plan) rejections.push(plan);
    else edits.push(plan);
  }
  return { edits, rejections };
}

/** Hard links have different real paths. Some network file systems give every file the inode 0. */
function identityOf({ realPath }: EditableFile): string {
  const { dev, ino } = statSync(realPath, { bigint: true });
  return ino ? `${dev}:${ino}` : realPath;
}

async function commitUnlessIdle(edits: FileEdit[], request: string, context: TargetContext): Promise<ToolResult> {
  const { session } = context;
  const prepared = await Promise.all(edits.map((fileEdit) => prepareEdit(fileEdit, session)));
  const idle = prepared.filter(({ file, after }) => after.text === file.text).map(({ file }) => file.name);
  const count = session.idleEdit?.request === request ? session.idleEdit.count + 1 : 1;
  session.idleEdit = idle.length > 0 ? { request, count } : undefined;
  if (idle.length === 0) return applyEdits(prepared, context);

  const notice = `No change: ${idle.join(", ")} already reads as the edit would leave it.`;
  if (idle.length < prepared.length) {
    throw new UserError(`${notice} Nothing was written; send the other files again without it.`);
  }
  if (count >= IDLE_EDITS_TO_ERROR) throw new UserError(`${notice} Stop sending this edit: the cause lies elsewhere.`);
  return textResult(`${notice} If you expected a change, read the file and check the lines.`);
}
