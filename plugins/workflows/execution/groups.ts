// `ctx.chain` and `ctx.parallel`.

import { isJsonObject, Limiter } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import type { ParallelOptions, TaskOptions, TaskResult, TaskStep } from "../authoring.ts";
import { runTask } from "./agent-step.ts";
import { checkOptions, GroupSettings } from "./options.ts";
import type { Scope } from "./scope.ts";
import { Interruption } from "./stops.ts";

export async function runChain(scope: Scope, steps: readonly TaskStep[], shared?: TaskOptions): Promise<TaskResult[]> {
  assertList("ctx.chain", steps);
  const results: TaskResult[] = [];
  for (const step of steps) {
    const previous = results.at(-1);
    const defaults = previous ? { prompt: "{previous}", ...shared, previous } : { prompt: "{task}", ...shared };
    results.push(await runMember(scope, step, defaults));
  }
  return results;
}

export async function runParallel(
  scope: Scope,
  steps: readonly TaskStep[],
  { concurrency, failFast, ...shared }: ParallelOptions = {},
): Promise<TaskResult[]> {
  assertList("ctx.parallel", steps);
  const settings = checkOptions(scope, "ctx.parallel", GroupSettings, { concurrency, failFast });
  const group = new AbortController();
  const inner = { ...scope, signal: AbortSignal.any([scope.signal, group.signal]) };
  const limiter = new Limiter(settings.concurrency ?? scope.catalog.config.defaultConcurrency);
  const failures: unknown[] = [];
  const attempt = async (step: TaskStep): Promise<TaskResult | undefined> => {
    try {
      return inner.signal.aborted ? undefined : await runMember(inner, step, { prompt: "{task}", ...shared });
    } catch (error) {
      if (error instanceof Interruption) return undefined;
      failures.push(error);
      if (settings.failFast) group.abort();
      return undefined;
    }
  };
  const outcomes = await Promise.all(steps.map((step) => limiter.run(() => attempt(step))));
  const results = outcomes.filter((result) => result !== undefined);

  if (settings.failFast && failures.length > 0) throw failures[0];
  if (scope.signal.aborted || results.length + failures.length < steps.length) throw new Interruption();
  if (failures.length === 0) return results;
  const summary = `${failures.length} of ${steps.length} parallel tasks failed: ${failures.map(messageOf).join("; ")}`;
  // The others' results are not lost with them.
  throw Object.assign(new AggregateError(failures, summary), { results });
}

function assertList(call: string, steps: unknown): void {
  if (Array.isArray(steps) && steps.every(isJsonObject)) return;
  throw new UserError(`${call} takes a list of steps, such as [{ name: "review", prompt: "..." }].`);
}

function runMember(scope: Scope, { name, ...own }: TaskStep, { task, ...defaults }: TaskOptions): Promise<TaskResult> {
  // With no task to fill it, the placeholder is no prompt, and must not reach the model as one.
  const sharedPrompt = defaults.prompt === "{task}" && task === undefined ? "" : defaults.prompt;
  const prompt = own.prompt ?? own.task ?? sharedPrompt;
  return runTask(scope, name, { ...defaults, ...own, prompt }, task);
}
