import { describeIssues, isJsonObject } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { Workflow } from "../authoring.ts";
import { Budget } from "../engine/records.ts";

const Fields = z.record(z.string(), z.looseObject({}, { error: "expected a schema, such as Type.String()" }), {
  error: "expected an object of schemas, which may be {}",
});

const Shape = z.object({
  kind: z.literal("atomic-workflow"),
  name: z.string().optional(),
  description: z.string().optional(),
  inputs: Fields.optional(),
  outputs: Fields,
  budget: Budget.optional(),
  worktreeFromInputs: z.object({ gitWorktreeDir: z.string(), baseBranch: z.string().optional() }).optional(),
  run: z.function(),
});

export function isWorkflow(value: unknown): value is Workflow {
  return isJsonObject(value) && value.kind === Shape.shape.kind.value;
}

/** The definition itself, once it is seen to be sound. */
export function parseWorkflow(value: unknown, what: string): Workflow {
  if (!isWorkflow(value)) throw new UserError(`${what} is not a workflow. Make one with workflow({ ... }).`);
  const parsed = Shape.safeParse(value);
  if (!parsed.success) throw new UserError(`${what} is not a valid workflow: ${describeIssues(parsed.error)}.`);
  const strange = Object.values(value.worktreeFromInputs ?? {}).find((name) => !value.inputs?.[name]);
  if (strange) throw new UserError(`${what} names "${strange}" in worktreeFromInputs, but has no such input.`);
  return value;
}

export function unsupportedKeys(definition: Workflow): string[] {
  return Object.keys(definition).filter((key) => !(key in Shape.shape));
}

/** `Fan_Out & Merge`, `fan-out-merge` and the like are one name. */
export function normalizeName(name: string): string {
  const words = name.toLowerCase().replace(/[^\p{L}\p{N}\s_-]/gu, "");
  return words.replace(/[\s_-]+/g, "-").replace(/^-|-$/g, "");
}
