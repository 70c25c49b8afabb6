import { settleWithin } from "./concurrency.ts";
import { childEnvironment, type Environment } from "./environment.ts";
import { killProcessTree, OWN_PROCESS_GROUP, supervise } from "./process-tree.ts";

/** A program that left a child behind keeps its pipes open. They are read for this many short waits after it ends. */
const DRAIN_WAITS = 5;
const DRAIN_WAIT_MS = 50;

export interface ProcessOptions {
  cwd?: string | undefined;
  /** Laid over our own environment. An undefined value unsets its variable. */
  env?: Environment | undefined;
  input?: string | Uint8Array | undefined;
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
  /** The most that it may print. */
  maxBytes?: number | undefined;
  /** Lets it open the user's terminal, as to ask for a password. */
  mayUseTerminal?: boolean | undefined;
  windowsVerbatimArguments?: boolean | undefined;
}

export interface ProcessResult {
  code: number;
  stdout: string;
  stderr: string;
  /** `stdout`, undecoded. */
  bytes: Buffer;
  /** Why we killed it, if we did. */
  killed?: "aborted" | "timeout" | "overflow" | undefined;
}

/**
 * Runs a program with no shell and collects what it prints. It and its descendants are killed on an abort, at a limit,
 * and when we exit. Throws only if it is not started: the signal was already aborted, or `ENOENT`.
 */
export async function runProcess(command: readonly string[], options: ProcessOptions = {}): Promise<ProcessResult> {
  const { cwd, env, input, signal, timeoutMs, maxBytes = Number.POSITIVE_INFINITY } = options;
  signal?.throwIfAborted();
  const child = Bun.spawn([...command], {
    cwd,
    env: childEnvironment(env),
    stdio: [input === undefined ? "ignore" : Buffer.from(input), "pipe", "pipe"],
    windowsVerbatimArguments: options.windowsVerbatimArguments,
    ...(!options.mayUseTerminal && OWN_PROCESS_GROUP),
  });
  let size = 0;
  const readers = [child.stdout.getReader(), child.stderr.getReader()];
  const output = Promise.all(
    readers.map(async (reader) => {
      const chunks: Uint8Array[] = [];
      for (let next = await reader.read(); !next.done; next = await reader.read()) {
        size += next.value.length;
        if (size <= maxBytes) chunks.push(next.value);
        else if (size - next.value.length <= maxBytes) killProcessTree(child.pid);
      }
      return Buffer.concat(chunks);
    }),
  );

  const stopped = await supervise(child, signal, timeoutMs);
  // With one long wait, a busy event loop could reach the timer before it has read the last output.
  for (let wait = 0; wait < DRAIN_WAITS; wait++) await settleWithin([output], DRAIN_WAIT_MS);
  for (const reader of readers) void reader.cancel();
  const [bytes = Buffer.alloc(0), errors = ""] = await output;
  const killed = stopped ?? (size > maxBytes ? "overflow" : undefined);
  return { code: await child.exited, stdout: bytes.toString(), stderr: errors.toString(), bytes, killed };
}
