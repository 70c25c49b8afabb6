// `ctx.tool`: the workflow's own code, run once and remembered.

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
  call: { name: string; args: unknown; fn: ToolFunction<unknown>; options?: ToolOptions },
): Promise<unknown> {
  const label = labelIn(scope, call.name);
  if (typeof call.fn !== "function") {
    throw new UserError(`ctx.tool("${label}") takes a name, arguments and a function.`);
  }
  assertJson(call.args, `The arguments of ctx.tool("${label}")`);
  const settings = checkOptions(scope, `ctx.tool("${label}")`, ToolSettings, call.options ?? {});
  const key = { name: fingerprint(scope.key, "tool", call.name, call.args), print: "" };
  const saved = scope.run.steps.run(
    {
      ...key,
      open: () => ({ kind: "tool", ...key, label }),
      run: (attempt) => withRetries(call.fn, settings, attempt),
    },
    scope.signal,
  );
  if (settings.failureMode === "throw") return (await saved).value;
  return saved.then(({ value, attempts, cached }) => ({ ok: true, value, attempts, cached }), asOutcome);
}

function asOutcome(failure: unknown): ToolOutcome<never> {
  if (!(failure instanceof StepFailure)) throw failure;
  const { name, message, attempts, cached } = failure;
  return { ok: false, error: { name, message }, attempts, cached };
}

async function withRetries(
  fn: ToolFunction<unknown>,
  settings: ToolSettings,
  attempt: Attempt<unknown>,
): Promise<unknown> {
  const { retriesAllowed, maxAttempts, intervalMs, backoffRate, timeoutMs } = settings;
  for (let count = 1; ; count++) {
    attempt.attempts = count;
    let value: unknown;
    try {
      value = await callOnce(fn, timeoutMs, attempt.signal);
    } catch (error) {
      if (!retriesAllowed || count >= maxAttempts) throw error;
      await sleep(intervalMs * backoffRate ** (count - 1), attempt.signal);
      continue;
    }
    assertJson(value, "Its result");
    return value;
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
  const timers: Timer[] = [];
  const onAbort = (): void => {
    own.abort(outer.reason);
    timers.push(setTimeout(() => abandoned.reject(outer.reason), GRACE_MS));
  };
  const onTimeout = (): void => {
    const error = new DOMException(`It took longer than ${timeoutMs} ms.`, "TimeoutError");
    abandoned.reject(error);
    own.abort(error);
  };
  outer.addEventListener("abort", onAbort);
  if (timeoutMs) timers.push(setTimeout(onTimeout, timeoutMs));
  try {
    return await Promise.race([fn({ signal: own.signal }), abandoned.promise]);
  } finally {
    outer.removeEventListener("abort", onAbort);
    for (const timer of timers) clearTimeout(timer);
  }
}
