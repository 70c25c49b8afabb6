// Runs the hooks of one event, and reads what they decide.

import { join } from "node:path";
import { posixShell, statusOf } from "atomic-agent/internal";
import type { ExtensionAPI, ExtensionContext, JsonObject } from "atomic-agent/plugin";
import { messageOf, runProcess, truncateLine } from "atomic-agent/plugin";
import * as z from "zod";
import { type Hook, type HookEvent, type HookSettings, matcherOf } from "./config.ts";
import { type Call, mayCover } from "./tool-call.ts";

const MAX_OUTPUT_BYTES = 16 * 1024 ** 2;
const MAX_TEXT = 10_000;
/** From here up, the exit code is the shell's: it could not run the program, or a signal ended it. */
const FIRST_SHELL_CODE = 126;
const GUARD_EVENTS: HookEvent[] = ["PreToolUse", "UserPromptSubmit"];
const REMEDY = 'It may be a guard, so the action is refused. Repair it, or set "onFailure": "continue" on it.';

/** The hook ran to its end. In Claude Code's format, only exit code 2 is then a refusal. */
class ExitError extends Error {}

const text = z.string().optional();
const outputSchema = z.object({
  continue: z.boolean().optional(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(["approve", "block"]).optional(),
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(["allow", "deny", "ask", "defer"]).optional(),
      permissionDecisionReason: text,
      updatedInput: z.record(z.string(), z.unknown()).optional(),
      additionalContext: text,
    })
    .prefault({}),
});

/** Each text is a reason, or what the model is told (`context`) or the user (`warning`). `stop` ends the run. */
type Verdict = { [Key in "block" | "ask" | "stop" | "context" | "warning"]?: string } & { input?: JsonObject };

/** `subject` is what matchers are tried on. Without one, every hook of the event runs. */
type Raise = (event: HookEvent, ctx: ExtensionContext, fields: JsonObject, subject?: Call | string) => Promise<Verdict>;

/** `folders` are where else a hook's script may be. */
export function hookRunner(
  pi: ExtensionAPI,
  layers: readonly HookSettings[],
  folders: readonly string[],
  agent: string | undefined,
): Raise {
  const spent = new Set<string>();
  return async (event, ctx, fields, subject) => {
    const call = typeof subject === "string" ? { names: [subject], input: {} } : subject;
    const matching = layers
      .flatMap((layer) => layer[event])
      .flatMap(({ matcher, hooks }) => (!call || call.names.some((name) => matcherOf(matcher).test(name)) ? hooks : []))
      .filter((hook) => !hook.if || (call && mayCover(hook.if, call)));
    // The user's hooks are in both layers.
    const due = [...new Map(matching.map((hook) => [event + JSON.stringify(hook), hook]))].filter(
      ([id]) => !spent.has(id),
    );
    if (due.length === 0) return {};
    const input = JSON.stringify({
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile() ?? "",
      cwd: pi.cwd,
      hook_event_name: event,
      agent_type: agent,
      ...(typeof subject === "object" && { tool_name: subject.names[0], tool_input: subject.input }),
      ...fields,
    });
    const { signal, maskSecrets } = ctx;
    const shorten = (whole: string): string => truncateLine(maskSecrets(whole), MAX_TEXT).text;
    const attempt = async (id: string, hook: Hook): Promise<Verdict> => {
      const projectDir = projectDirOf(hook, [pi.cwd, ...folders]) ?? pi.cwd;
      const verdict = await run(hook, event, input, projectDir, pi, signal).catch((error: unknown): Verdict => {
        const verdict = verdictOnFailure(hook, event, error);
        if (verdict.block) spent.delete(id);
        return verdict;
      });
      if (verdict.warning && !signal?.aborted) pi.warn(shorten(verdict.warning));
      return verdict;
    };
    for (const [id, hook] of due) {
      if (hook.once) spent.add(id);
      if (hook.async) pi.keepAlive(attempt(id, hook).catch(() => {}));
    }
    const verdicts = await Promise.all(due.flatMap(([id, hook]) => (hook.async ? [] : attempt(id, hook))));
    const [block, ask, stop, context] = (["block", "ask", "stop", "context"] as const).map((key) => {
      const texts = verdicts.flatMap((verdict) => verdict[key] || []);
      return texts.length > 0 ? shorten(texts.join("\n")) : undefined;
    });
    if (stop) pi.warn(stop);
    if (stop && event.includes("Tool")) ctx.abort();
    return { block, ask, stop, context, input: verdicts.findLast((verdict) => verdict.input)?.input };
  };
}

function verdictOnFailure({ command, onFailure, async }: Hook, event: HookEvent, error: unknown): Verdict {
  const failure = `The ${event} hook \`${command}\` failed: ${messageOf(error)}`;
  if (async || event.endsWith("Stop") || onFailure === "continue") return { warning: failure };
  if (onFailure === "block") return { block: failure };
  if (error instanceof ExitError || !GUARD_EVENTS.includes(event)) return { warning: failure };
  // The remedy is for the user: a model should not be told how to turn off a guard.
  return { block: `The hook \`${command}\` gave no verdict.`, warning: `${failure.trim()}\n${REMEDY}` };
}

/** The first of `folders` that has the hook's script. A worktree lacks one that is not committed. */
function projectDirOf({ command, args = [] }: Hook, folders: readonly string[]): string | undefined {
  const script = /CLAUDE_PROJECT_DIR\}?"?\/([^\s"';&|)]+)/.exec([command, ...args].join(" "))?.[1];
  return script && folders.find((folder) => statusOf(join(folder, script))?.isFile());
}

async function run(
  hook: Hook,
  event: HookEvent,
  input: string,
  projectDir: string,
  pi: ExtensionAPI,
  signal?: AbortSignal,
): Promise<Verdict> {
  const { command, args, timeout } = hook;
  const argv = args
    ? [command, ...args].map((arg) => arg.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => projectDir))
    : posixShell(pi.getSettings().shellPath)(command);
  const limits = { signal, timeoutMs: timeout * 1000, maxBytes: MAX_OUTPUT_BYTES };
  const options = { ...limits, cwd: pi.cwd, env: { CLAUDE_PROJECT_DIR: projectDir }, input };
  const { code, stdout, stderr, killed } = await runProcess(argv, options);
  if (killed) throw new Error(`it was stopped (${killed})`);
  if (code === 2) return { block: stderr.trim() || `The hook \`${command}\` refused this.` };
  if (/^\s*\{[\s\S]*\}\s*$/.test(stdout)) return verdictOf(outputSchema.parse(JSON.parse(stdout)));
  const exit = `it exited with code ${code}. ${stderr.trim()}`;
  if (code !== 0) throw code < FIRST_SHELL_CODE ? new ExitError(exit) : new Error(exit);
  return event === "SessionStart" || event === "UserPromptSubmit" ? { context: stdout.trim() } : {};
}

function verdictOf({ hookSpecificOutput: own, ...output }: z.infer<typeof outputSchema>): Verdict {
  const decision = own.permissionDecision;
  const reason = own.permissionDecisionReason || output.reason;
  return {
    block: decision === "deny" || output.decision === "block" ? reason || "A hook refused this." : undefined,
    ask: decision === "ask" || decision === "defer" ? reason || "A hook wants your approval." : undefined,
    stop: output.continue === false ? output.stopReason || "A hook stopped the agent." : undefined,
    context: own.additionalContext,
    warning: output.systemMessage,
    input: own.updatedInput,
  };
}
