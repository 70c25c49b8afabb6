import { childEnvironment, envFlag } from "../../platform/environment.ts";
import { errorCode, tryOr, UserError } from "../../platform/errors.ts";
import { isDirectory } from "../../platform/paths.ts";
import { prepareWatchdog, supervise } from "../../platform/process-tree.ts";
import { type Child, type Launch, startInTerminal, startPiped } from "./child-output.ts";
import type { BashOperations } from "./operations.ts";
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
      if (!isDirectory(cwd)) {
        throw new UserError(`The working directory ${cwd} does not exist, or is not a directory. Give another cwd.`);
      }
      let isListening = true;
      const onData = (data: Uint8Array): void => {
        if (isListening) options.onData(Buffer.from(data.buffer, data.byteOffset, data.length));
      };
      prepareWatchdog();
      const env = childEnvironment({}, options.env);
      const child = start({ argv: shell(command), cwd, env, onData, hasInput: options.background }, pty);
      const write = options.background ? (text: string) => type(child, text) : undefined;
      options.onStart?.({ pid: child.process.pid, write });
      const killed = await supervise(child.process, options.signal, options.timeout && options.timeout * 1_000);
      const overdue = Promise.withResolvers<void>();
      // One more turn of the event loop, so that output which is waiting is read even if the timer came due first.
      using _timer = setTimeout(() => setImmediate(overdue.resolve), DRAIN_MS);
      await Promise.race([child.drained, overdue.promise]).finally(child.release);
      isListening = false;
      if (killed) throw new Error(killed === "timeout" ? `timeout:${options.timeout}` : killed);
      return { exitCode: await child.process.exited };
    },
  };
}

function type({ process: { terminal, stdin } }: Child, text: string): void {
  const input = terminal ?? (typeof stdin === "object" ? stdin : undefined);
  // The command may have closed its input, and what it does not read is no fault of ours.
  Promise.try(() => input?.write(text)).catch(() => {});
}

function start(launch: Launch, pty = false): Child {
  // Some containers have no terminals to give out. Any other cause recurs below.
  const inTerminal = pty && !envFlag("NO_PTY") && tryOr(() => startInTerminal(launch));
  try {
    return inTerminal || startPiped(launch);
  } catch (error) {
    if (errorCode(error) !== "E2BIG" && errorCode(error) !== "ENAMETOOLONG") throw error;
    throw new UserError("The command is longer than the system allows. Write it to a file and run that.");
  }
}
