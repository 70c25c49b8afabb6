// One script in one QuickJS instance. Nothing here is freed: the instance goes with its thread.

import singleFileVariant from "@jitl/quickjs-singlefile-mjs-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant } from "quickjs-emscripten-core";
import { PRELUDE } from "./prelude.ts";
import {
  FLAGS,
  type FromSandbox,
  fromSandbox,
  type ScriptJob,
  type Settlement,
  STORE_LIMITS,
  type ToSandbox,
} from "./protocol.ts";

const MEMORY_MIB = 256;
const PAGES_PER_MIB = 16;
const INITIAL_MEMORY_MIB = 16;
const STACK_BYTES = 256 * 1024;
const MAX_REQUESTS = 5_000;
const MAX_MESSAGES = 100_000;
const MAX_SENT_CHARS = 32 * 1024 * 1024;

declare const self: Worker;

let started: ReturnType<typeof start> | undefined;

self.onmessage = async ({ data }: MessageEvent<ToSandbox>): Promise<void> => {
  if (data.type === "start") started = start(data.job, data.flags);
  else (await started)?.(data.settlement);
};

/** Starts the script, whose last message is `completed` or `failed`. Gives the function that settles its requests. */
async function start(job: ScriptJob, flags: Int32Array): Promise<(settlement: Settlement) => void> {
  // QuickJS's own memory limit misses most allocations under WebAssembly, so the memory itself is capped.
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MEMORY_MIB * PAGES_PER_MIB,
    maximum: MEMORY_MIB * PAGES_PER_MIB,
  });
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(singleFileVariant, { wasmMemory }));
  const outlet = new Outlet();
  const runtime = quickJs.newRuntime({ maxStackSizeBytes: STACK_BYTES });
  // Terminating a worker does not stop the WebAssembly that it is running.
  runtime.setInterruptHandler(() => outlet.closed || Atomics.load(flags, FLAGS.stopped) === 1);

  const vm = runtime.newContext();
  const post = vm.newFunction("post", (json) => outlet.pass(vm.getString(json)));
  const settings = [job, STORE_LIMITS].map((value) => vm.newString(JSON.stringify(value)));
  const step = vm.callFunction(vm.evalCode(PRELUDE, "prelude").unwrap(), vm.undefined, post, ...settings).unwrap();

  const advance = (input: () => typeof step): void => {
    if (outlet.closed) return;
    Atomics.store(flags, FLAGS.computing, 1);
    try {
      input().consume((handle) => vm.callFunction(step, vm.undefined, handle).unwrap());
      runtime.executePendingJobs().unwrap();
    } catch (error) {
      outlet.fail(describeFault(error));
    }
    Atomics.store(flags, FLAGS.computing, 0);
    if (outlet.unsettled === 0) outlet.fail("It waits for a promise that nothing will settle, or ran out of memory.");
  };

  advance(() => vm.evalCode(`(async () => {${job.code}\n})`, "script").unwrap());
  return (settlement) => {
    outlet.unsettled--;
    advance(() => vm.newString(JSON.stringify(settlement)));
  };
}

/** Checks and counts what a script sends, and lets nothing out once it has ended. */
class Outlet {
  closed = false;
  unsettled = 0;
  #requests = 0;
  #messages = 0;
  #chars = 0;

  /** What this throws is thrown in the script. */
  pass(json: string): void {
    this.#chars += json.length;
    if (++this.#messages > MAX_MESSAGES || this.#chars > MAX_SENT_CHARS) {
      this.fail(`It sent out over ${MAX_MESSAGES} items or ${MAX_SENT_CHARS} characters and was stopped.`);
    }
    const { data: message, error } = fromSandbox.safeParse(JSON.parse(json));
    if (!message) throw new TypeError(`Wrong argument ${error.issues[0]?.path.at(-1)?.toString()}`);
    if (message.type === "request") {
      this.unsettled++;
      if (++this.#requests > MAX_REQUESTS) this.fail(`It made over ${MAX_REQUESTS} calls and was stopped.`);
    }
    this.#send(message);
  }

  fail(error: string): void {
    this.#send({ type: "failed", error });
  }

  #send(message: FromSandbox): void {
    if (this.closed) return;
    this.closed = message.type === "completed" || message.type === "failed";
    self.postMessage(message);
  }
}

function describeFault(error: unknown): string {
  const line = error instanceof Error ? /script:(\d+)/.exec(error.stack ?? "")?.[1] : undefined;
  return line ? `${error} (line ${line})` : String(error);
}
