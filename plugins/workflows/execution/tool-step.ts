// `ctx.tool`: the workflow's own code, run once and remembered.

import { addAbortListener } from "node:events";
import { sleep } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { ToolFunction, ToolOptions, ToolOutcome } from "../authoring.ts";
import { assertJson } from "../catalog/json.ts";
import { checkOptions, ToolSettings } from "./options.ts";
import { fingerprint } from "./replay.ts";
import { labelIn, type Scope } from "./scope.ts";
import type { Attempt } from "./steps.ts";
import { StepFailure } from "./stops.ts";

/** How long a function that was told to stop may take to finish, and so have its result kept. */
const GRACE_MS = 5_000;

export async function runTool(
  scope: Scope,
  name: string,
  args: unknown,
  fn: ToolFunction<unknown>,
  options: ToolOptions = {},
): Promise<unknown> {
  const label = labelIn(scope, name);
  if (typeof fn !== "function") throw new UserError(`ctx.tool("${label}") takes a name, arguments and a function.`);
  assertJson(args, `The arguments of ctx.tool("${label}")`);
  const settings = checkOptions(scope, `ctx.tool("${label}")`, ToolSettings, options);
  const call = { kind: "tool", label, name: fingerprint(scope.key, "tool", name, args), print: "" } as const;
  const saved = scope.steps.run(call, scope.signal, async (attempt) => {
    const value = await withRetries(fn, settings, attempt);
    assertJson(value, "Its result");
    return value;
  });
  if (settings.failureMode === "throw") return (await saved).value;
  return saved.then(({ value, tries }) => ({ ok: true, value, ...tries }), asOutcome);
}

function asOutcome(failure: unknown): ToolOutcome<never> {
  if (!(failure instanceof StepFailure)) throw failure;
  return { ok: false, error: { name: failure.name, message: failure.message }, ...failure.tries };
}

async function withRetries(
  fn: ToolFunction<unknown>,
  settings: ToolSettings,
  attempt: Attempt<unknown>,
): Promise<unknown> {
  const { retriesAllowed, maxAttempts, intervalMs, backoffRate, timeoutMs } = settings;
  for (attempt.attempts = 1; ; attempt.attempts++) {
    try {
      return await callOnce(fn, timeoutMs, attempt.signal);
    } catch (error) {
      if (!retriesAllowed || attempt.attempts >= maxAttempts) throw error;
      await sleep(intervalMs * backoffRate ** (attempt.attempts - 1), attempt.signal);
    }
  }
}

/** Does not depend on `fn` heeding its signal. */
async function callOnce(
  fn: ToolFunction<unknown>,
  timeoutMs: number | undefined,
  outer: AbortSignal,
): Promise<unknown> {
  outer.throwIfAborted();
  const own = new AbortController();
  const abandoned = Promise.withResolvers<never>();
  const onAbort = (): void => {
    own.abort(outer.reason);
    timers.use(setTimeout(abandoned.reject, GRACE_MS, outer.reason));
  };
  const onTimeout = (): void => {
    const error = new DOMException(`It took longer than ${timeoutMs} ms.`, "TimeoutError");
    abandoned.reject(error);
    own.abort(error);
  };
  using timers = new DisposableStack();
  using _listener = addAbortListener(outer, onAbort);
  if (timeoutMs) timers.use(setTimeout(onTimeout, timeoutMs));
  return await Promise.race([fn({ signal: own.signal }), abandoned.promise]);
}
