// Runs a script on a thread of its own, so that the interface stays alive and Escape can end it.

import { messageOf } from "atomic-agent/plugin";
import {
  FLAGS,
  type FromSandbox,
  type ScriptJob,
  type ScriptRequest,
  type Settlement,
  type ToSandbox,
} from "./protocol.ts";

const DEFAULT_COMPUTE_MS = 10_000;
const SAMPLE_MS = 100;

type OutputItem = Extract<FromSandbox, { type: "text" | "image" }>;
type Ending = Extract<FromSandbox, { type: "completed" | "failed" }>;

interface RunOptions {
  /** Answers a request of the script. `signal` is aborted when the script ends. */
  serve(request: ScriptRequest, signal: AbortSignal): Promise<unknown>;
  signal: AbortSignal;
  timeoutMs?: number | undefined;
  /** The limit without `timeoutMs`. Time spent waiting for an answer does not count. */
  computeMs?: number;
}

export async function runScript(
  job: ScriptJob,
  options: RunOptions,
): Promise<{ output: OutputItem[]; ending: Ending }> {
  const { serve, signal, timeoutMs, computeMs = DEFAULT_COMPUTE_MS } = options;
  signal.throwIfAborted();
  const worker = new Worker(new URL("./script.worker.ts", import.meta.url));
  const send = (message: ToSandbox): void => worker.postMessage(message);
  const ended = new AbortController();
  const { promise: ending, resolve: end } = Promise.withResolvers<Ending>();
  const fail = (error: string): void => end({ type: "failed", error });
  const output: OutputItem[] = [];

  const answer = async (id: number, request: ScriptRequest): Promise<void> => {
    const settlement = await serve(request, ended.signal).then<Settlement, Settlement>(
      (value) => ({ id, value }),
      (error) => ({ id, error: messageOf(error) }),
    );
    if (!ended.signal.aborted) send({ type: "settle", settlement });
  };

  worker.onerror = ({ message }) => fail(message);
  worker.onmessage = ({ data }: MessageEvent<FromSandbox>) => {
    if (ended.signal.aborted) return;
    if (data.type === "request") void answer(data.id, data.request);
    else if (data.type === "text" || data.type === "image") output.push(data);
    else end(data);
  };
  signal.addEventListener("abort", () => fail("It was aborted."), { signal: ended.signal });
  const flags = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  using _timer = timeoutMs
    ? setTimeout(() => fail(`It hit its timeout_ms of ${timeoutMs}.`), timeoutMs)
    : limitComputing(flags, computeMs, fail);

  send({ type: "start", job, flags });
  try {
    return { output, ending: await ending };
  } finally {
    ended.abort();
    Atomics.store(flags, FLAGS.stopped, 1);
    worker.terminate();
  }
}

/** Counted on this thread, since QuickJS looks at no clock while one of its built-in functions loops. */
function limitComputing(flags: Int32Array, limitMs: number, fail: (error: string) => void): Disposable {
  let spentMs = 0;
  return setInterval(() => {
    if (Atomics.load(flags, FLAGS.computing)) spentMs += SAMPLE_MS;
    if (spentMs < limitMs) return;
    fail(`It computed for over ${limitMs / 1000} s and was stopped. If it needs longer, set timeout_ms.`);
  }, SAMPLE_MS);
}
