// Runs the hooks of one event, and reads what they decide.

import { posixShell } from "atomic-agent/internal";
import {
  type ExtensionAPI,
  type ExtensionContext,
  type JsonObject,
  messageOf,
  runProcess,
  truncateLine,
} from "atomic-agent/plugin";
import * as z from "zod";
import type { Hook, HookEvent } from "./config.ts";

const MAX_OUTPUT_BYTES = 16 * 1024 ** 2;
const MAX_TEXT = 10_000;

const Output = z.object({
  continue: z.boolean().optional(),
  stopReason: z.string().optional(),
  systemMessage: z.string().optional(),
  decision: z.enum(["approve", "block"]).optional(),
  reason: z.string().optional(),
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(["allow", "deny", "ask", "defer"]).optional(),
      permissionDecisionReason: z.string().optional(),
      updatedInput: z.record(z.string(), z.unknown()).optional(),
      additionalContext: z.string().optional(),
    })
    .prefault({}),
});

/** Each text is a reason, or what the model is to be told. */
export interface Verdict {
  block?: string;
  ask?: string;
  /** Ends the run. */
  stop?: string;
  context?: string;
  input?: JsonObject;
}

export async function runHooks(
  hooks: readonly Hook[],
  event: HookEvent,
  fields: JsonObject,
  { pi, ctx }: { pi: ExtensionAPI; ctx: ExtensionContext },
): Promise<Verdict> {
  const input = JSON.stringify({
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile() ?? "",
    cwd: pi.cwd,
    hook_event_name: event,
    ...fields,
  });
  const shell = posixShell(pi.getSettings().shellPath);
  const options = { cwd: pi.cwd, env: { CLAUDE_PROJECT_DIR: pi.cwd }, input, signal: ctx.signal };

  const warn = (text: string): void => pi.warn(shorten(text, ctx));

  const run = async ({ command, args, timeout }: Hook): Promise<Verdict> => {
    const argv = args && [command, ...args].map((arg) => arg.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => pi.cwd));
    const limits = { timeoutMs: timeout * 1000, maxBytes: MAX_OUTPUT_BYTES };
    const { code, stdout, stderr, killed } = await runProcess(argv ?? shell(command), { ...options, ...limits });
    if (killed) throw new Error(`it was stopped (${killed})`);
    if (code === 2) return { block: stderr.trim() || `The hook \`${command}\` refused this.` };
    if (/^\s*\{[\s\S]*\}\s*$/.test(stdout)) return verdictOf(Output.parse(JSON.parse(stdout)), warn);
    if (code !== 0) throw new Error(`it exited with code ${code}. ${stderr.trim()}`);
    return event === "SessionStart" || event === "UserPromptSubmit" ? { context: stdout.trim() } : {};
  };
  const attempt = (hook: Hook): Promise<Verdict> =>
    run(hook).catch((error: unknown) => {
      const failure = `The ${event} hook \`${hook.command}\` failed: ${messageOf(error)}`;
      if (hook.onFailure === "block" && !hook.async && !event.endsWith("Stop")) return { block: failure };
      if (!options.signal?.aborted) warn(failure);
      return {};
    });

  for (const hook of hooks) if (hook.async) pi.keepAlive(attempt(hook).catch(() => {}));
  const verdicts = await Promise.all(hooks.filter((hook) => !hook.async).map(attempt));
  const all = (key: Exclude<keyof Verdict, "input">): string | undefined =>
    shorten(verdicts.flatMap((verdict) => verdict[key] || []).join("\n"), ctx) || undefined;
  const updated = verdicts.findLast((verdict) => verdict.input)?.input;
  return { block: all("block"), ask: all("ask"), stop: all("stop"), context: all("context"), input: updated };
}

function verdictOf(output: z.infer<typeof Output>, warn: (text: string) => void): Verdict {
  const {
    permissionDecision: decision,
    permissionDecisionReason,
    updatedInput,
    additionalContext,
  } = output.hookSpecificOutput;
  const reason = permissionDecisionReason || output.reason;
  if (output.systemMessage) warn(output.systemMessage);
  return {
    block: decision === "deny" || output.decision === "block" ? reason || "A hook refused this." : undefined,
    ask: decision === "ask" || decision === "defer" ? reason || "A hook wants your approval." : undefined,
    stop: output.continue === false ? output.stopReason || "A hook stopped the agent." : undefined,
    context: additionalContext,
    input: updatedInput,
  };
}

function shorten(text: string, ctx: ExtensionContext): string {
  return truncateLine(ctx.maskSecrets(text), MAX_TEXT).text;
}
