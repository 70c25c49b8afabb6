import { lstatSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import { openEditable } from "../files/editable-file.ts";
import { exists } from "../files/file-path.ts";
import { parseScript, type Section } from "../hashline/script.ts";
import { isPatch, parsePatch } from "../patch/parse-patch.ts";
import type { TargetContext } from "../targets/target.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { applyEdits, type EditPlan, type FileEdit, prepareEdit } from "./apply-edits.ts";
import type { EditInput } from "./edit-input.ts";
import { planSection } from "./plan-section.ts";
import { type Rejection, rejectionResult } from "./rejection.ts";
import { type Replacement, replacementChange } from "./text-replacements.ts";

/** A model that sends the same idle edit this many times is stuck, and a mere notice has not moved it. */
const IDLE_EDITS_TO_ERROR = 3;

/** The caller holds the lock of every file. */
export async function edit(input: EditInput, context: TargetContext): Promise<ToolResult> {
  const { session } = context;
  const finish = (plan: EditPlan): Promise<ToolResult> => commitUnlessIdle(plan, JSON.stringify(input), context);
  if ("edits" in input) return finish({ edits: [await planReplacements(input.path, input.edits, session)] });
  if (isPatch(input.input)) {
    return finish(await (await import("../patch/plan-patch.ts")).planPatch(parsePatch(input.input), session));
  }
  const { sections, substitutions } = parseScript(input.input);
  const { edits, rejections } = await planSections(sections, session);
  if (rejections.length > 0) return rejectionResult(rejections, session);
  if (substitutions.length === 0) return finish({ edits });

  const all = await (await import("./replace-all.ts")).withSubstitutions(edits, substitutions, context);
  const named = new Set(
    [...sections.map(({ path }) => path), ...substitutions.flatMap(({ paths }) => paths)].map((path) =>
      session.nameOf(session.resolve(path)),
    ),
  );
  const reached = all.flatMap(({ file }) => (named.has(file.name) ? [] : [{ ...input, path: file.name }]));
  await session.environment.writer.askGuards("edit", reached, context.toolCallId);
  return finish({ edits: all });
}

async function planReplacements(written: string, masked: Replacement[], session: ToolSession): Promise<FileEdit> {
  const path = session.resolve(written);
  const file = await openEditable(path, session.nameOf(path));
  const restore = session.environment.secrets.restorerFor(file);
  const edits = masked.map((edit) => ({ ...edit, oldText: restore(edit.oldText), newText: restore(edit.newText) }));
  const { splices, endsWithNewline } = replacementChange(
    file,
    edits,
    file.name,
    session.environment.secrets.hiddenIn(file),
  );
  const isComputed = edits.some(({ replaceAll }) => replaceAll);
  return { file, splices: splices.map((splice) => ({ ...splice, isComputed })), endsWithNewline, notes: [] };
}

async function planSections(
  sections: Section[],
  session: ToolSession,
): Promise<{ edits: FileEdit[]; rejections: Rejection[] }> {
  const edits: FileEdit[] = [];
  const rejections: Rejection[] = [];
  for (const section of sections) {
    const path = session.resolve(section.path);
    const file = await openEditable(path, session.nameOf(path));
    const plan = await planSection(section, file, session.snapshots);
    if ("problem" in plan) rejections.push(plan);
    else edits.push(plan);
  }
  return { edits, rejections };
}

function assertDistinct({ edits, deletions = [] }: EditPlan): void {
  const files = [...edits.map(({ file }) => ({ name: file.name, path: file.realPath })), ...deletions];
  const [first, twin] =
    [...Map.groupBy(files, ({ path }) => identityOf(path)).values()].find((same) => same.length > 1) ?? [];
  if (!first || !twin) return;
  throw new UserError(
    `Nothing was changed. ${first.name} and ${twin.name} are one file. Put its hunks under one header.`,
  );
}

/** Hard links have different real paths. Some network file systems give every file the inode 0. */
function identityOf(path: string): string {
  const status = exists(path) ? lstatSync(path, { bigint: true }) : undefined;
  return status?.ino ? `${status.dev}:${status.ino}` : path;
}

async function commitUnlessIdle(plan: EditPlan, request: string, context: TargetContext): Promise<ToolResult> {
  const { session } = context;
  assertDistinct(plan);
  const prepared = await Promise.all(plan.edits.map((fileEdit) => prepareEdit(fileEdit, session)));
  const idle = prepared
    .filter(({ file, after, isNew }) => !isNew && after.text === file.text)
    .map(({ file }) => file.name);
  const count = session.idleEdit?.request === request ? session.idleEdit.count + 1 : 1;
  session.idleEdit = idle.length > 0 ? { request, count } : undefined;
  if (idle.length === 0) return applyEdits({ ...plan, edits: prepared }, context);

  const notice = `No change: ${idle.join(", ")} already reads as the edit would leave it.`;
  if (idle.length < prepared.length + (plan.deletions?.length ?? 0)) {
    throw new UserError(`${notice} Nothing was written; send the other files again without it.`);
  }
  if (count >= IDLE_EDITS_TO_ERROR) throw new UserError(`${notice} Stop sending this edit: the cause lies elsewhere.`);
  return textResult(`${notice} If you expected a change, read the file and check the lines.`);
}
