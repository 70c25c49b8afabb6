// A model's call of bash or powershell, from its arguments to its result.

import { UserError } from "../../platform/errors.ts";
import type { ShellDetails } from "../details.ts";
import type { ToolEnvironment } from "../environment.ts";
import { resolveToolPath } from "../files/file-path.ts";
import { MAX_SPILL_BYTES } from "../output/spill-store.ts";
import { formatSize } from "../output/truncate.ts";
import { type ToolInvocation, type ToolResult, textResult } from "../tool.ts";
import { BothEnds } from "./both-ends.ts";
import { plainText } from "./captured-output.ts";
import { isRunner } from "./fold-output.ts";
import { assertNotIntercepted } from "./interceptor.ts";
import { localShell } from "./local-shell.ts";
import type { BashOperations } from "./operations.ts";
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

export function runBash(
  input: ShellInput,
  invocation: ToolInvocation,
  environment: ToolEnvironment,
  { operations, spawnHook }: ShellToolOptions,
): Promise<ToolResult<ShellDetails>> {
  const { shellPath, shellCommandPrefix, bashInterceptor } = environment.settings;
  if (bashInterceptor.enabled) assertNotIntercepted(input.command, (name) => environment.isToolActive(name));
  const command = withCommandPrefix(input.command, shellCommandPrefix);
  const shell = { operations: operations ?? localShell({ shellPath, pty: input.pty }), spawnHook };
  return run({ ...input, command }, invocation, environment, shell);
}

export function runPowerShell(
  input: ShellInput,
  invocation: ToolInvocation,
  environment: ToolEnvironment,
): Promise<ToolResult<ShellDetails>> {
  return run(input, invocation, environment, { operations: localShell({ shell: powerShell, pty: input.pty }) });
}

async function run(
  { command, cwd, env, background, timeout_ms, timeout = timeout_ms && timeout_ms / 1_000 }: ShellInput,
  { toolCallId, signal, onUpdate, isForProgram }: ToolInvocation,
  environment: ToolEnvironment,
  { operations, spawnHook = (request) => request }: ShellToolOptions & { operations: BashOperations },
): Promise<ToolResult<ShellDetails>> {
  const timeoutSeconds = checkedTimeout(timeout);
  if (background && !environment.isToolActive("job")) {
    throw new UserError("background needs the job tool, which is off here. The command was not run.");
  }
  const ends = new BothEnds(isRunner(command) ? MAX_FOLDED_CHARS : MAX_PROGRAM_BYTES);
  const startedAt = performance.now();
  const result = await runCommand({
    ...spawnHook({
      command,
      cwd: cwd ? resolveToolPath(cwd, environment.cwd) : environment.cwd,
      env: commandEnvironment(environment, env),
    }),
    operations: environment.wrapShell(operations, toolCallId),
    timeoutSeconds,
    background,
    signal,
    spills: environment.spills,
    maskSecrets: (text) => environment.secrets.mask(text),
    onOutput: (delta) => ends.append(delta),
    onProgress: (output) => onUpdate(textResult(output)),
  });

  const wallTimeMs = Math.round(performance.now() - startedAt);
  const { ending, exitCode } = result;
  const output = result.truncation ? plainText(ends.within().output) : result.output;
  // In a run that was killed, the last lines of progress say where it hung.
  const mayFold = ending === "exited" && isRunner(command);
  const shown = isForProgram ? tailOf(result) : shownOutput(output, mayFold, result.truncation);
  const { omission, truncation } = shown;
  // Output that was too long to hold is in a log already.
  const fullOutputPath = result.truncation
    ? result.fullOutputPath
    : omission && environment.spills.save("shell", output);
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
    ...ends.within(MAX_PROGRAM_BYTES),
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
