// Standard output for programs: in order, never dropped, and never faster than it is read.

import type { Console as NodeConsole } from "node:console";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import { wireEvent } from "../../runtime/agent/events.ts";

/** With more than this waiting for a slow reader, the agent is held back. */
const HIGH_WATER_BYTES = 1024 ** 2;
/** What a shell gives a program whose reader has gone. */
const BROKEN_PIPE_EXIT = 141;

const PRINTING_METHODS = [
  "log",
  "info",
  "debug",
  "dir",
  "dirxml",
  "table",
  "trace",
  "count",
  "countReset",
  "group",
  "groupCollapsed",
  "groupEnd",
] as const;

/** A record's `data` that is JSON already. */
export class Serialized {
  constructor(readonly json: string) {}
}

export class Output {
  readonly #sink = Bun.stdout.writer();
  #waitingBytes = 0;
  #flushed: Promise<void> | undefined;

  write(data: string | Uint8Array): void {
    this.#waitingBytes += data.length;
    const pending = this.#attempt(() => this.#sink.write(data));
    this.#flushed ??= this.#flush(pending);
  }

  /** One line of JSON. Two separators are escaped, since some clients' line readers split on them. */
  writeRecord(record: object): void {
    const json =
      "data" in record && record.data instanceof Serialized
        ? `${JSON.stringify({ ...record, data: undefined }).slice(0, -1)},"data":${record.data.json}}`
        : JSON.stringify(record);
    const line = json.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
    this.write(`${line}\n`);
  }

  /** A promise while too much is waiting, else undefined. */
  backpressure(): Promise<void> | undefined {
    return this.#waitingBytes > HIGH_WATER_BYTES ? this.#flushed : undefined;
  }

  async flush(): Promise<void> {
    while (this.#flushed) await this.#flushed;
  }

  async #flush(first: Promise<unknown>): Promise<void> {
    await first;
    while (this.#waitingBytes > 0) {
      const flushing = this.#waitingBytes;
      await this.#attempt(() => this.#sink.flush());
      this.#waitingBytes -= flushing;
    }
    this.#flushed = undefined;
  }

  async #attempt(operation: () => unknown): Promise<void> {
    try {
      await operation();
    } catch {
      process.exit(BROKEN_PIPE_EXIT);
    }
  }
}

/** Sends whatever extensions and libraries print to stderr, so that stdout carries nothing but what is written here. */
export function takeStdout(): Output {
  redirectPrinting();
  return new Output();
}

/** The same, until it is disposed of. */
export function divertStdout(): Disposable {
  const methods = Object.fromEntries(PRINTING_METHODS.map((method) => [method, Reflect.get(console, method)]));
  const { stdout } = process;
  redirectPrinting();
  return {
    [Symbol.dispose]() {
      Object.assign(console, methods);
      Object.defineProperty(process, "stdout", { value: stdout, configurable: true });
    },
  };
}

function redirectPrinting(): void {
  // Neither touches a stream until something is printed: making one costs a fifth of start-up.
  let diverted: NodeConsole | undefined;
  const divert =
    (method: (typeof PRINTING_METHODS)[number]) =>
    (...values: unknown[]): void => {
      diverted ??= new (process.getBuiltinModule("node:console").Console)(process.stderr);
      Reflect.apply(diverted[method], diverted, values);
    };
  Object.assign(console, Object.fromEntries(PRINTING_METHODS.map((method) => [method, divert(method)])));
  // Redefining the property would first make its stream. Assigning to it does not.
  Reflect.set(process, "stdout", undefined);
  Object.defineProperty(process, "stdout", { get: () => process.stderr, configurable: true });
}

/** Writes a session's events, and slows the session to the pace of the reader. */
export function forwardEvents(session: AgentSession, output: Output): void {
  session.paceBy(() => output.backpressure());
  session.subscribe((event) => {
    // Each update holds all the output so far, so a reader who is behind loses nothing by missing one.
    if (event.type !== "tool_execution_update" || !output.backpressure()) output.writeRecord(wireEvent(event));
  });
}
