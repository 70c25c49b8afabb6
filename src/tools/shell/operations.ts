import type { Environment } from "../../platform/environment.ts";

export interface StartedCommand {
  pid: number;
  /** Writes to its input, which is open only for a `background` command. */
  write?: ((text: string) => void) | undefined;
}

interface ExecOptions {
  onData(data: Buffer): void;
  signal?: AbortSignal | undefined;
  /** In seconds. */
  timeout?: number | undefined;
  env?: Environment | undefined;
  /** The caller asked not to wait for it. A wrapper that keeps jobs acts on this. */
  background?: boolean | undefined;
  onStart?(command: StartedCommand): void;
}

/**
 * Where commands run; an extension supplies its own to run them over SSH or in a sandbox.
 * As in pi, `exec` rejects with the message `aborted` or `timeout:<seconds>` when it stops a command.
 */
export interface BashOperations {
  exec(command: string, cwd: string, options: ExecOptions): Promise<{ exitCode: number | null }>;
}

/** `toolCallId` is absent for a command of the user's or of an extension's. */
export type ShellWrapper = (operations: BashOperations, toolCallId?: string) => BashOperations;
