// The ways in which a step, and an execution of a run, come to an end.

import type { OpeningOf, Result } from "../engine/records.ts";

type Halt = OpeningOf<"halt">;

export type Stop =
  | { kind: "end"; result: Result }
  /** It waits to be resumed. */
  | Halt
  /** Nothing is left to do until a question is answered. */
  | { kind: "wait" }
  /** Another worker is to go on with it. */
  | { kind: "handBack" };

export function halted(status: Halt["status"], reason: string | undefined, rest: Partial<Halt> = {}): Stop {
  return { kind: "halt", status, reason, retry: [], ...rest };
}

/** What a `ctx` call throws when its step has failed, the same the first time and on every replay. */
export class StepFailure extends Error {
  constructor(
    { name, message }: { name: string; message: string },
    readonly entryId: string,
    readonly label: string,
    readonly tries: { attempts: number; cached: boolean },
  ) {
    super(message);
    this.name = name;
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

/**
 * Makes a function fit for a workflow's code to call. If the run stops its promise never settles, so that no `catch` or
 * `finally` mistakes a pause for a failure. It may be awaited late, or not at all, without ending the process.
 */
export function shield<Args extends unknown[], T>(call: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  return (...args) => {
    const callSite = new Error("Called from");
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    call(...args).then(resolve, (error) => {
      // So that the failure can be traced to a line of the workflow's file.
      if (error instanceof Error) error.stack = `${error.stack}\n${callSite.stack}`;
      if (!(error instanceof Interruption)) reject(error);
    });
    promise.catch(() => {});
    return promise;
  };
}
