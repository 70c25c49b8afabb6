// Runs a script on a thread of its own, so that the interface stays alive and Escape can end it.

import { messageOf } from "atomic-agent/plugin";
import { SharedFlags } from "./flags.ts";
import type { FromSandbox, ScriptJob, ScriptRequest, Settlement, ToSandbox } from "./protocol.ts";

const DEFAULT_COMPUTE_MS = 10_000;
const SAMPLE_MS = 100;

type OutputItem = Extract<FromSandbox, { type: "text" | "image" }>;
type Ending = Extract<FromSandbox, { type: "completed" | "failed" }>;

export interface ScriptRun {
  output: OutputItem[];
  ending: Ending;
}

export interface RunOptions {
  /** Answers a request of the script. `signal` is aborted when the script ends. */
  serve(request: ScriptRequest, signal: AbortSignal): Promise<unknown>;
  signal: AbortSignal;
  timeoutMs?: number | undefined;
  /** The limit without `timeoutMs`. Time spent waiting for an answer does not count. */
  computeMs?: number;
}

export async function runScript(job: ScriptJob, options: RunOptions): Promise<ScriptRun> {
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
  const flags = new SharedFlags();
  const timer = timeoutMs
    ? setTimeout(() => fail(`It hit its timeout_ms of ${timeoutMs}.`), timeoutMs)
    : limitComputing(flags, computeMs, fail);

  send({ type: "start", job, flags: flags.buffer });
  try {
    return { output, ending: await ending };
  } finally {
    clearTimeout(timer);
    ended.abort();
    flags.stop();
    worker.terminate();
  }
}

/** Counted on this thread, since QuickJS looks at no clock while one of its built-in functions loops. */
function limitComputing(flags: SharedFlags, limitMs: number, fail: (error: string) => void): Timer {
  let spentMs = 0;
  return setInterval(() => {
    if (flags.computing) spentMs += SAMPLE_MS;
    if (spentMs < limitMs) return;
    fail(`It computed for over ${limitMs / 1000} s and was stopped. If it needs longer, set timeout_ms.`);
  }, SAMPLE_MS);
}
