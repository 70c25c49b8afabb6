// The ways in which a step, and an execution of a run, come to an end.

import type { Opening, Result } from "../engine/records.ts";

export type Halt = Omit<Extract<Opening, { kind: "halt" }>, "kind">;

export type Stop =
  | { kind: "end"; result: Result }
  /** It waits to be resumed. */
  | { kind: "halt"; halt: Halt }
  /** Nothing is left to do until a question is answered. */
  | { kind: "wait" }
  /** Another worker is to go on with it. */
  | { kind: "handBack" };

export function halted(status: Halt["status"], reason: string | undefined, rest: Partial<Halt> = {}): Stop {
  return { kind: "halt", halt: { status, reason, retry: [], ...rest } };
}

/** What a `ctx` call throws when its step has failed, the same the first time and on every replay. */
export class StepFailure extends Error {
  readonly entryId: string;
  readonly label: string;
  readonly attempts: number;
  readonly cached: boolean;

  constructor(
    error: { name: string; message: string },
    step: Pick<StepFailure, "entryId" | "label" | "attempts" | "cached">,
  ) {
    super(error.message);
    this.name = error.name;
    this.entryId = step.entryId;
    this.label = step.label;
    this.attempts = step.attempts;
    this.cached = step.cached;
  }
}

/** A step was stopped, or never started. It is kept from the workflow's code, whose `catch` would act on it. */
export class Interruption extends Error {}

/** The step failures that an error is, holds or was caused by. */
export function failuresBehind(error: unknown): StepFailure[] {
  if (error instanceof StepFailure) return [error];
  if (error instanceof AggregateError) return error.errors.flatMap(failuresBehind);
  return error instanceof Error && error.cause !== error ? failuresBehind(error.cause) : [];
}
