import { childEnvironment } from "../../../platform/environment.ts";
import { messageOf } from "../../../platform/errors.ts";
import { killProcessTree, OWN_PROCESS_GROUP, trackProcessTree } from "../../../platform/process-tree.ts";
import type { ExecOptions, ExecResult } from "../api/extension-api.ts";

/** How long the pipes may stay open after the program ends, which they do if it left a child behind. */
const DRAIN_MS = 250;

export async function exec(command: string, args: readonly string[], options: ExecOptions): Promise<ExecResult> {
  if (options.signal?.aborted) return { stdout: "", stderr: "", code: 1, killed: true };
  try {
    return await run([command, ...args], options);
  } catch (error) {
    return { stdout: "", stderr: messageOf(error), code: 1, killed: false };
  }
}

async function run(argv: string[], { cwd, signal, timeout }: ExecOptions): Promise<ExecResult> {
  const child = Bun.spawn(argv, {
    cwd,
    env: childEnvironment(),
    stdio: ["ignore", "pipe", "pipe"],
    ...OWN_PROCESS_GROUP,
  });
  const untrack = trackProcessTree(child.pid);
  const stop = AbortSignal.any(
    [signal, timeout ? AbortSignal.timeout(timeout) : undefined].filter((each) => each !== undefined),
  );
  const kill = (): void => killProcessTree(child.pid);
  stop.addEventListener("abort", kill);

  const drained = new AbortController();
  const output = Promise.all([collect(child.stdout, drained.signal), collect(child.stderr, drained.signal)]);
  const code = await child.exited;
  const killed = stop.aborted;
  stop.removeEventListener("abort", kill);
  untrack();
  const drainLimit = setTimeout(() => drained.abort(), DRAIN_MS);
  const [stdout, stderr] = await output;
  clearTimeout(drainLimit);
  return { stdout, stderr, code, killed };
}

async function collect(stream: ReadableStream<Uint8Array>, until: AbortSignal): Promise<string> {
  const reader = stream.getReader();
  until.addEventListener("abort", () => void reader.cancel());
  const chunks: Uint8Array[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  return Buffer.concat(chunks).toString();
}
