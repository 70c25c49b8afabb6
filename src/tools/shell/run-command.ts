// Runs one command to its end, for the shell tools and for the user's own `!` commands.

import { childEnvironment, type Environment } from "../../platform/environment.ts";
import { messageOf } from "../../platform/errors.ts";
import type { TruncationDetails } from "../details.ts";
import type { ToolEnvironment } from "../environment.ts";
import { CapturedOutput, type CaptureOptions } from "./captured-output.ts";
import type { BashOperations } from "./operations.ts";

const PROGRESS_INTERVAL_MS = 100;

/** Nobody can answer a pager, an editor or a password prompt, so programs are told to do without. */
const UNATTENDED: Environment = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  SYSTEMD_PAGER: "cat",
  GH_PAGER: "cat",
  AWS_PAGER: "",
  // Git keeps the message or plan that it proposed; for other programs, editing fails at once.
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  EDITOR: "false",
  VISUAL: "false",
  GIT_TERMINAL_PROMPT: "0",
  GH_PROMPT_DISABLED: "1",
  DEBIAN_FRONTEND: "noninteractive",
};

export interface CommandRequest extends CaptureOptions {
  command: string;
  cwd: string;
  operations: BashOperations;
  env: Environment;
  timeoutSeconds?: number | undefined;
  background?: boolean | undefined;
  signal?: AbortSignal | undefined;
  /** Receives the plain tail of all the output so far, at most ten times a second. */
  onProgress?: ((output: string) => void) | undefined;
}

export interface CommandResult {
  ending: "exited" | "timeout" | "aborted";
  /** Undefined unless it exited. */
  exitCode: number | undefined;
  /** Plain text; only the tail if `truncation` is set. */
  output: string;
  /** Its start and its end, masked but otherwise as they came. */
  ends: string;
  truncation?: TruncationDetails;
  fullOutputPath?: string;
}

export async function runCommand(request: CommandRequest): Promise<CommandResult> {
  const { command, cwd, operations, env, timeoutSeconds: timeout, signal, background, onProgress } = request;
  const captured = new CapturedOutput(request);
  let progress: Timer | undefined;
  const onData = (data: Buffer): void => {
    captured.append(data);
    if (!onProgress) return;
    progress ??= setTimeout(() => {
      progress = undefined;
      onProgress(captured.tail().content);
    }, PROGRESS_INTERVAL_MS);
  };

  let outcome: Pick<CommandResult, "ending" | "exitCode">;
  try {
    const { exitCode } = await operations.exec(command, cwd, { onData, signal, timeout, env, background });
    outcome = { ending: exitCode === null && signal?.aborted ? "aborted" : "exited", exitCode: exitCode ?? undefined };
  } catch (error) {
    const timedOut = messageOf(error).startsWith("timeout:");
    if (!timedOut && !signal?.aborted) throw error;
    outcome = { ending: timedOut ? "timeout" : "aborted", exitCode: undefined };
  } finally {
    clearTimeout(progress);
  }
  const { tail, ends, logPath } = captured.finish();
  const { content: output, ...truncation } = tail;
  return { ...outcome, output, ends, ...(truncation.truncated && { truncation, fullOutputPath: logPath }) };
}

type SessionFacts = Pick<ToolEnvironment, "sessionId" | "model" | "thinkingLevel">;

/** The environment of a command: ours, made unattended, with the caller's additions and the session's facts. */
export function commandEnvironment(session: SessionFacts, extra: Environment = {}): Environment {
  const facts = Object.entries({
    SESSION_ID: session.sessionId,
    PROVIDER: session.model?.provider,
    MODEL: session.model?.id,
    REASONING_LEVEL: session.thinkingLevel,
    // An agent that started this one may have set it, and it would name the wrong session.
    SESSION_FILE: undefined,
  }).flatMap(([name, value]) => ["ATOMIC", "PI"].map((prefix) => [`${prefix}_${name}`, value]));
  return childEnvironment({ ...UNATTENDED, ...extra, ...Object.fromEntries(facts) });
}

/** `command` after the user's `shellCommandPrefix`. */
export function withCommandPrefix(command: string, prefix: string | undefined): string {
  return prefix ? `${prefix}\n${command}` : command;
}
