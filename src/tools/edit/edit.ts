import { lstatSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import { type EditableFile, openEditable } from "../files/editable-file.ts";
import { refusal } from "../files/file-errors.ts";
import { exists } from "../files/file-path.ts";
import { parseScript } from "../hashline/script.ts";
import { isPatch, parsePatch } from "../patch/parse-patch.ts";
import type { TargetContext } from "../targets/target.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { applyEdits, type EditPlan, type FileEdit, prepareEdit } from "./apply-edits.ts";
import type { EditInput } from "./edit-input.ts";
import { planSection } from "./plan-section.ts";
import { rejectionResult } from "./rejection.ts";
import { type Replacement, replacementChange } from "./text-replacements.ts";

/** A model that sends the same idle edit this many times is stuck, and a mere notice has not moved it. */
const IDLE_EDITS_TO_ERROR = 3;

/** `named` are the paths that the input names. The caller holds the lock of each. */
export async function edit(input: EditInput, named: string[], context: TargetContext): Promise<ToolResult> {
  const { session } = context;
  const finish = (plan: EditPlan): Promise<ToolResult> => commitUnlessIdle(plan, JSON.stringify(input), context);
  if ("edits" in input)
    return finish({ edits: [planReplacements(await openNamed(input.path, session), input.edits, session)] });
  if (isPatch(input.input)) {
    return finish(await (await import("../patch/plan-patch.ts")).planPatch(parsePatch(input.input), session));
  }
  const { sections, substitutions } = parseScript(input.input);
  const plans = await Array.fromAsync(sections, async (section) =>
    planSection(section, await openNamed(section.path, session), session.snapshots),
  );
  const rejections = plans.filter((plan) => "problem" in plan);
  if (rejections.length > 0) return rejectionResult(rejections, session);
  const edits = plans.filter((plan) => "file" in plan);
  if (substitutions.length === 0) return finish({ edits });

  const all = await (await import("./replace-all.ts")).withSubstitutions(edits, substitutions, context);
  const names = new Set(named.map((path) => session.nameOf(path)));
  const reached = all.flatMap(({ file }) => (names.has(file.name) ? [] : [{ ...input, path: file.name }]));
  await session.environment.writer.askGuards("edit", reached, context.toolCallId);
  return finish({ edits: all });
}

function openNamed(written: string, session: ToolSession): Promise<EditableFile> {
  const path = session.resolve(written);
  return openEditable(path, session.nameOf(path));
}

function planReplacements(
  file: EditableFile,
  masked: Replacement[],
  { environment: { secrets } }: ToolSession,
): FileEdit {
  const restore = secrets.restorerFor(file);
  const edits = masked.map((edit) => ({ ...edit, oldText: restore(edit.oldText), newText: restore(edit.newText) }));
  const { splices, endsWithNewline } = replacementChange(file, edits, file.name, secrets.hiddenIn(file));
  const isComputed = edits.some(({ replaceAll }) => replaceAll);
  return { file, splices: splices.map((splice) => ({ ...splice, isComputed })), endsWithNewline };
}

function assertDistinct({ edits, deletions = [] }: EditPlan): void {
  const files = [...edits.map(({ file }) => ({ name: file.name, path: file.realPath })), ...deletions];
  for (const [first, twin] of Map.groupBy(files, ({ path }) => identityOf(path)).values()) {
    if (twin) throw refusal(`${first?.name} and ${twin.name} are one file. Put its hunks under one header.`);
  }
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
  const idle = prepared.flatMap(({ file, after, isNew }) => (!isNew && after.text === file.text ? file.name : []));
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
