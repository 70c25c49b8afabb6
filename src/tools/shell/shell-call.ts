// A model's call of bash or powershell, from its arguments to its result.

import { UserError } from "../../platform/errors.ts";
import type { ShellDetails } from "../details.ts";
import type { ToolEnvironment } from "../environment.ts";
import { resolveToolPath } from "../files/file-path.ts";
import { MAX_SPILL_BYTES } from "../output/spill-store.ts";
import { cutToBytes, formatSize } from "../output/truncate.ts";
import { type ToolInvocation, type ToolResult, textResult } from "../tool.ts";
import { GAP, plainText } from "./captured-output.ts";
import { isRunner } from "./fold-output.ts";
import { assertNotIntercepted } from "./interceptor.ts";
import { localShell } from "./local-shell.ts";
import { type CommandResult, commandEnvironment, runCommand, withCommandPrefix } from "./run-command.ts";
import { exitNotice } from "./shell-card.ts";
import type { ShellInput, ShellToolOptions } from "./shell-input.ts";
import { powerShell } from "./shells.ts";
import { type ShownOutput, shownOutput } from "./shown-output.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;
const MAX_TIMEOUT_SECONDS = 3_600;
const MAX_PROGRAM_BYTES = 1024 ** 2;
/** Enough for the passes of a very large test run. */
const MAX_FOLDED_CHARS = 8 * 1024 ** 2;

export async function runShell(
  kind: "bash" | "powershell",
  { cwd, env, pty, background, timeout_ms, timeout = timeout_ms && timeout_ms / 1_000, ...input }: ShellInput,
  { toolCallId, signal, onUpdate, isForProgram }: ToolInvocation,
  environment: ToolEnvironment,
  { operations, spawnHook = (request) => request }: ShellToolOptions = {},
): Promise<ToolResult<ShellDetails>> {
  const { settings, spills, secrets } = environment;
  const isBash = kind === "bash";
  if (isBash && settings.bashInterceptor.enabled)
    assertNotIntercepted(input.command, (name) => environment.isToolActive(name));
  const timeoutSeconds = checkedTimeout(timeout);
  if (background && !environment.isToolActive("job")) {
    throw new UserError("background needs the job tool, which is off here. The command was not run.");
  }
  const command = isBash ? withCommandPrefix(input.command, settings.shellCommandPrefix) : input.command;
  const shell = operations ?? localShell(isBash ? { shellPath: settings.shellPath, pty } : { shell: powerShell, pty });
  const folder = cwd ? resolveToolPath(cwd, environment.cwd) : environment.cwd;
  const mayFold = isRunner(command);
  const startedAt = performance.now();
  const result = await runCommand({
    ...spawnHook({ command, cwd: folder, env: commandEnvironment(environment, env) }),
    operations: environment.wrapShell(shell, toolCallId),
    timeoutSeconds,
    background,
    signal,
    spills,
    maskSecrets: secrets.mask,
    endChars: (mayFold ? MAX_FOLDED_CHARS : MAX_PROGRAM_BYTES) / 2,
    onProgress: (output) => onUpdate(textResult(output)),
  });

  const wallTimeMs = Math.round(performance.now() - startedAt);
  const { ending, exitCode } = result;
  const output = result.truncation ? plainText(result.ends) : result.output;
  // In a run that was killed, the last lines of progress say where it hung.
  const shown = isForProgram ? tailOf(result) : shownOutput(output, mayFold && ending === "exited", result.truncation);
  const { omission, truncation } = shown;
  // Output that was too long to hold is in a log already. In the rest, a colour may have hidden a secret.
  const fullOutputPath = result.truncation
    ? result.fullOutputPath
    : omission && spills.save("shell", secrets.mask(output));
  const note = omission && `[${omission}${describeSaving(fullOutputPath, result)}`;
  const failure = describeFailure(result, timeoutSeconds);
  const text = [shown.text.replace(/\n$/, ""), note, failure].filter(Boolean).join("\n\n");
  const details: ShellDetails = {
    timeoutSeconds,
    wallTimeMs,
    ...(timeout !== undefined && timeout !== timeoutSeconds && { requestedTimeoutSeconds: timeout }),
    ...(exitCode ? { exitCode } : {}),
    ...(truncation && { truncation }),
    ...(fullOutputPath && { fullOutputPath }),
  };
  const structuredContent = {
    ...forProgram(result),
    ...(fullOutputPath && { full_output_path: fullOutputPath }),
    exit_code: exitCode,
    wall_time_seconds: wallTimeMs / 1_000,
  };
  return {
    ...textResult(text || "(no output)", details),
    ...(ending === "exited" && { structuredContent }),
    ...(failure && { isError: true }),
  };
}

/** Output that has lost its middle is always over the limit. */
function forProgram({ ends }: CommandResult): { output: string; truncated: boolean } {
  const truncated = Buffer.byteLength(ends) > MAX_PROGRAM_BYTES;
  const half = MAX_PROGRAM_BYTES / 2 - GAP.length;
  return { output: truncated ? cutToBytes(ends, half) + GAP + cutToBytes(ends, half, "tail") : ends, truncated };
}

function checkedTimeout(timeout = DEFAULT_TIMEOUT_SECONDS): number {
  if (timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS) return Math.max(1, Math.floor(timeout));
  throw new UserError(
    `timeout is in seconds, above 0 and at most ${MAX_TIMEOUT_SECONDS}; ${timeout} is not. The command was not run.`,
  );
}

function describeFailure({ ending, exitCode }: CommandResult, timeoutSeconds: number): string | undefined {
  if (ending === "aborted") return "Command aborted";
  if (ending === "timeout") {
    return `Command timed out after ${timeoutSeconds} seconds and was killed. If it needs longer, raise timeout; if it waits for input, give it a flag that skips the question.`;
  }
  if (exitCode === undefined) return "Command ended without an exit code";
  return exitCode === 0 ? undefined : exitNotice(exitCode);
}

/** Another tool pays nothing for what it is given. */
function tailOf({ output, truncation }: CommandResult): ShownOutput {
  const omission = truncation && `Showing the last ${truncation.outputLines} of ${truncation.totalLines} lines.`;
  return { text: output, omission, truncation };
}

function describeSaving(path: string | undefined, { truncation }: CommandResult): string {
  if (!path) return " The rest could not be saved.]";
  const isCapped = (truncation?.totalBytes ?? 0) > MAX_SPILL_BYTES;
  return `${isCapped ? ` Only the first ${formatSize(MAX_SPILL_BYTES)} were saved.` : ""}]\nFull output: ${path}`;
}
