import { existsSync, statSync } from "node:fs";
import { childEnvironment, envFlag } from "../../platform/environment.ts";
import { errorCode, UserError } from "../../platform/errors.ts";
import { killProcessTree, prepareWatchdog, trackProcessTree } from "../../platform/process-tree.ts";
import { type Child, type Launch, startInTerminal, startPiped } from "./child-output.ts";
import type { BashOperations, ExecOptions } from "./operations.ts";
import { posixShell, type Shell } from "./shells.ts";

/** How long output may still arrive after the shell has exited, if a background job holds the pipe open. */
const DRAIN_MS = 150;

export interface LocalShellOptions {
  shellPath?: string | undefined;
  /** Another shell than the POSIX one. */
  shell?: Shell;
  pty?: boolean | undefined;
}

/** Runs commands on this machine. */
export function localShell({ shellPath, shell = posixShell(shellPath), pty }: LocalShellOptions = {}): BashOperations {
  return {
    async exec(command, cwd, options) {
      if (options.signal?.aborted) throw new Error("aborted");
      if (!existsSync(cwd) || !statSync(cwd).isDirectory()) {
        throw new UserError(`The working directory ${cwd} does not exist, or is not a directory. Give another cwd.`);
      }
      let isListening = true;
      const onData = (data: Uint8Array): void => {
        if (isListening) options.onData(Buffer.from(data.buffer, data.byteOffset, data.length));
      };
      prepareWatchdog();
      const env = childEnvironment({}, options.env);
      const child = start({ argv: shell(command), cwd, env, onData, hasInput: options.background }, pty);
      options.onStart?.({
        pid: child.process.pid,
        write: options.background ? (text) => type(child, text) : undefined,
      });
      try {
        return { exitCode: await supervise(child, options) };
      } finally {
        isListening = false;
        child.release();
      }
    },
  };
}

function type({ process: { terminal, stdin } }: Child, text: string): void {
  const input = terminal ?? (typeof stdin === "object" ? stdin : undefined);
  // The command may have closed its input, and what it does not read is no fault of ours.
  Promise.try(() => input?.write(text)).catch(() => {});
}

function start(launch: Launch, pty = false): Child {
  if (pty && !envFlag("NO_PTY")) {
    try {
      return startInTerminal(launch);
    } catch {
      // Some containers have no terminals to give out. Any other cause recurs below.
    }
  }
  try {
    return startPiped(launch);
  } catch (error) {
    if (errorCode(error) !== "E2BIG" && errorCode(error) !== "ENAMETOOLONG") throw error;
    throw new UserError("The command is longer than the system allows. Write it to a file and run that.");
  }
}

async function supervise({ process: child, drained }: Child, { signal, timeout }: ExecOptions): Promise<number> {
  let stoppedBy: string | undefined;
  const stop = (reason: string): void => {
    stoppedBy ??= reason;
    killProcessTree(child.pid);
  };
  const onAbort = (): void => stop("aborted");
  const untrack = trackProcessTree(child.pid);
  const deadline = timeout ? setTimeout(stop, timeout * 1_000, `timeout:${timeout}`) : undefined;
  signal?.addEventListener("abort", onAbort);
  await child.exited;
  signal?.removeEventListener("abort", onAbort);
  clearTimeout(deadline);
  untrack();

  const overdue = Promise.withResolvers<void>();
  // One more turn of the event loop, so that output which is waiting is read even if the timer came due first.
  const timer = setTimeout(() => setImmediate(overdue.resolve), DRAIN_MS);
  await Promise.race([drained, overdue.promise]);
  clearTimeout(timer);
  if (stoppedBy) throw new Error(stoppedBy);
  return child.exited;
}
