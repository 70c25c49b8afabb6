// Workflow files are run without being type-checked, so what they pass to `ctx` is checked here.

import { describeIssues, THINKING_LEVELS } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { Values } from "../engine/records.ts";
import type { Scope } from "./scope.ts";

const names = z.array(z.string());

/** The options that a task's session takes as they are. */
export const SessionSettings = z
  .object({
    context: z.enum(["fresh", "fork"]),
    forkFromSessionFile: z.string(),
    group: z.string(),
    model: z.string(),
    fallbackModels: names,
    thinkingLevel: z.enum(THINKING_LEVELS),
    tools: names,
    excludedTools: names,
    noTools: z.enum(["all", "builtin"]),
    mcp: z.strictObject({ allow: names, deny: names }).partial(),
  })
  .partial();

export const AgentSettings = SessionSettings.extend({
  prompt: z.string(),
  task: z.string(),
  previous: z.unknown(),
  cwd: z.string(),
  customTools: z.array(z.looseObject({ name: z.string(), execute: z.function() })),
  schema: z.looseObject({}),
  reads: names,
  output: z.string(),
  outputMode: z.enum(["inline", "file-only"]),
  maxOutput: z.strictObject({ bytes: z.int().positive(), lines: z.int().positive() }).partial(),
  worktree: z.boolean(),
  gitWorktreeDir: z.string(),
  baseBranch: z.string(),
}).partial();

export const GroupSettings = z.object({
  concurrency: z.int().positive().optional(),
  failFast: z.boolean().default(true),
});

export const ToolSettings = z.object({
  timeoutMs: z.number().positive().optional(),
  retriesAllowed: z.boolean().default(false),
  maxAttempts: z.int().positive().default(3),
  intervalMs: z.number().nonnegative().default(1_000),
  backoffRate: z.number().positive().default(2),
  failureMode: z.enum(["throw", "return"]).default("throw"),
});
export type ToolSettings = z.infer<typeof ToolSettings>;

export const ExitSettings = z
  .object({
    status: z.enum(["completed", "skipped", "cancelled", "blocked", "failed"]).default("completed"),
    reason: z.string().optional(),
    outputs: Values.optional(),
    resumable: z.boolean().optional(),
  })
  .refine(({ status, resumable }) => resumable === undefined || status === "failed", {
    error: 'resumable goes only with the status "failed"',
  });
export type ExitSettings = z.infer<typeof ExitSettings>;

/** A wrong value is refused. An option that we do not have is passed over with a warning. */
export function checkOptions<Schema extends z.ZodObject>(
  scope: Scope,
  call: string,
  schema: Schema,
  options: object,
): z.output<Schema> {
  const parsed = schema.safeParse(options);
  if (!parsed.success) throw new UserError(`${call} has wrong options: ${describeIssues(parsed.error)}.`);
  for (const key of Object.keys(options)) {
    if (!(key in schema.shape)) scope.steps.warn(`The option "${key}" is not supported, and is ignored.`);
  }
  return parsed.data;
}
