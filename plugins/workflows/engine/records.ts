// What a run stores. These shapes outlive the release that wrote them: add to them, and never change a meaning.

import { describeIssues } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import * as z from "zod";

export const FORMAT_VERSION = 1;

export const Values = z.record(z.string(), z.unknown());
export type Values = z.infer<typeof Values>;

const limit = z.number().nonnegative().optional();
export const Budget = z.strictObject({
  maxDurationMs: limit,
  maxTokens: limit,
  maxCost: limit,
  warnAtPercent: z.number().min(0).max(100).optional(),
});
export type Budget = z.infer<typeof Budget>;

export const Launch = z.object({
  version: z.literal(FORMAT_VERSION),
  name: z.string(),
  scope: z.enum(["project", "user", "package", "builtin"]),
  source: z.string().optional(),
  sourceHash: z.string().optional(),
  inputs: Values,
  cwd: z.string(),
  model: z.string().optional(),
  budget: Budget.optional(),
});
export type Launch = z.infer<typeof Launch>;

const Question = z.discriminatedUnion("type", [
  z.object({ type: z.literal("input"), prompt: z.string() }),
  z.object({ type: z.literal("confirm"), prompt: z.string() }),
  z.object({ type: z.literal("select"), prompt: z.string(), options: z.array(z.string()) }),
  z.object({ type: z.literal("editor"), prompt: z.string(), initial: z.string() }),
]);
export type Question = z.infer<typeof Question>;

/** Calls that share a `name` are told apart by their `print`, and then by their order. */
const call = { label: z.string(), name: z.string(), print: z.string() };

const stop = { reason: z.string().optional(), outputs: Values.optional() };

const Spent = z.object({ tokens: z.number(), cost: z.number() });
export type Spent = z.infer<typeof Spent>;

/** The head of a journal entry. */
export const Opening = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("task"),
    ...call,
    session: z.string(),
    /** Of the rest of the request. Runs of 0.1.0 have none. */
    setup: z.string().optional(),
    follows: z.string().optional(),
  }),
  z.object({ kind: z.literal("tool"), ...call, follows: z.string().optional() }),
  z.object({ kind: z.literal("gate"), ...call, question: Question }),
  /** One process's time with the run. A signal to it asks for a pause. Its `budget` holds from then on. */
  z.object({ kind: z.literal("shift"), budget: Budget.optional() }),
  /** The whole run's totals so far. `clock` is how long it has been at work, in milliseconds. It has no ending. */
  z.object({ kind: z.literal("usage"), ...Spent.shape, clock: z.number() }),
  /** Files of a checkout that a pool's run has changed, each with its hash, or null if it is gone. It has no ending. */
  z.object({ kind: z.literal("edits"), root: z.string(), files: z.record(z.string(), z.string().nullable()) }),
  /** A stop that a signal lifts. `retry` lists the failed entries to try again then. */
  z.object({
    kind: z.literal("halt"),
    status: z.enum(["paused", "blocked", "failed"]),
    ...stop,
    retry: z.array(z.string()),
  }),
]);
export type Opening = z.infer<typeof Opening>;
export type OpeningOf<Kind extends Opening["kind"]> = Extract<Opening, { kind: Kind }>;

/** `clock` also puts the endings in order. Only runs of 0.1.0 have `spent`, which is what that one step used. */
const ending = { clock: z.number(), spent: Spent.optional(), attempts: z.number().optional() };

export const Ending = z.discriminatedUnion("outcome", [
  z.object({ outcome: z.literal("value"), value: z.unknown().optional(), ...ending }),
  z.object({ outcome: z.literal("error"), error: z.object({ name: z.string(), message: z.string() }), ...ending }),
  z.object({ outcome: z.literal("interrupted"), ...ending }),
]);
export type Ending = z.infer<typeof Ending>;

/** What lifts a halt. */
export const Resumption = z.object({ message: z.string().optional(), budget: Budget.optional() });
export type Resumption = z.infer<typeof Resumption>;

/** How a run ended for good. */
export const Result = z.object({ status: z.enum(["completed", "skipped", "cancelled", "failed"]), ...stop });
export type Result = z.infer<typeof Result>;

/** Records are stored as JSON text, since PostgreSQL's jsonb refuses NUL and reorders keys. */
export function decode<Record>(schema: z.ZodType<Record>, stored: unknown): Record {
  const parsed = schema.safeParse(typeof stored === "string" ? JSON.parse(stored) : stored);
  if (parsed.success) return parsed.data;
  throw new UserError(
    `This run holds a record that this release cannot read (${describeIssues(parsed.error)}). Update atomic.`,
  );
}
