// --verify: a command that must pass before work that changed files is done. docs/scripting.md is the guide.

import { type ExtensionAPI, type ExtensionContext, messageOf } from "atomic-agent/plugin";
import * as z from "zod";

/** How many times a failure goes back to the model, for each prompt. */
const MAX_REPAIRS = 3;
const TIMEOUT_MINUTES = 30;

/** Shared with children, whose changes count too. */
class Changes {
  isWatched = false;
  areUnchecked = false;
}

export default function verify(pi: ExtensionAPI): void {
  const changes = pi.shared(Changes, () => new Changes());
  const setting = pi.registerSettings("verify", z.string().default(""));
  pi.registerFlag("verify", {
    type: "string",
    description: "Run this check after the agent changes files, and send it any failure",
  });
  pi.on("session_start", () => {
    const command = pi.child ? "" : String(pi.getFlag("verify") ?? setting()).trim();
    if (command) verifyRuns(pi, command, changes);
    if (!changes.isWatched) return;
    pi.on("tool_call", ({ readOnly, kind }) => {
      changes.areUnchecked ||= !readOnly && kind !== "control";
    });
  });
}

function verifyRuns(pi: ExtensionAPI, command: string, changes: Changes): void {
  changes.isWatched = true;
  let repairs = 0;
  let failure: string | undefined;
  pi.on("input", ({ source }) => {
    if (source !== "extension") [repairs, failure] = [0, undefined];
  });
  pi.on("agent_before_settle", async ({ outcome, entries }, ctx) => {
    if (outcome !== "completed") return undefined;
    const isDue = changes.areUnchecked;
    if (isDue) {
      changes.areUnchecked = false;
      failure = await check(command, ctx);
    }
    if (ctx.signal?.aborted) changes.areUnchecked ||= isDue;
    if (!failure || ctx.signal?.aborted) return undefined;
    if (!isDue || ++repairs > MAX_REPAIRS) return ctx.setResult({ status: "error", reason: failure });
    const content = `${failure}\n\nThe user requires this check to pass. Fix the cause; it runs again when you stop.`;
    const message = { type: "custom_message", customType: "verify", content, display: true } as const;
    return { entries: [...entries, message], continue: true };
  });
}

/** Runs the command, and describes its failure if it fails. */
async function check(command: string, ctx: ExtensionContext): Promise<string | undefined> {
  const timeout = AbortSignal.timeout(TIMEOUT_MINUTES * 60_000);
  const signal = ctx.signal ? AbortSignal.any([timeout, ctx.signal]) : timeout;
  ctx.ui.setStatus("verify", "verifying");
  try {
    const { output, exitCode, fullOutputPath } = await ctx.runCommand(command, { signal });
    if (exitCode === 0) return undefined;
    const ending = timeout.aborted ? `did not end within ${TIMEOUT_MINUTES} minutes` : `exited with code ${exitCode}`;
    const rest = fullOutputPath && `Full output: ${fullOutputPath}`;
    return [`The check \`${command}\` ${ending}.`, output.trimEnd(), rest].filter(Boolean).join("\n");
  } catch (error) {
    return `The check \`${command}\` could not be run: ${messageOf(error)}`;
  } finally {
    ctx.ui.setStatus("verify", undefined);
  }
}
