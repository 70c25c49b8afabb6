// Standard output for programs: in order, never dropped, and never faster than it is read.

import type { Console as NodeConsole } from "node:console";
import { errorCode, messageOf, UserError } from "../platform/errors.ts";
import { reportFailure } from "./process.ts";

/** With more than this waiting for a slow reader, the agent is held back. */
const HIGH_WATER_BYTES = 1024 ** 2;
/** What a shell gives a program whose reader has gone. */
const BROKEN_PIPE_EXIT = 141;
/** How the names of the console's methods that write to stdout begin. */
const PRINTING_METHOD = /^(log|info|debug|dir|table|trace|count|group)/;

/** A record's `data` that is JSON already. */
export class Serialized {
  constructor(readonly json: string) {}
}

class Stdout {
  #sink: Bun.FileSink | undefined;
  #waitingBytes = 0;
  #flushed: Promise<void> | undefined;
  #defersFailure = false;
  #failure: unknown;

  /** For work that must not be left half done: a failed write then ends the process only at `flush`. */
  deferFailure(): void {
    this.#defersFailure = true;
  }

  write(data: string | Uint8Array): void {
    this.#waitingBytes += data.length;
    const pending = this.#attempt((sink) => sink.write(data));
    this.#flushed ??= this.#flush(pending);
  }

  /** A line for a person. It is not batched, so that it keeps its place among the lines on stderr. */
  print(text: string): void {
    this.write(`${text}\n`);
    void this.#attempt((sink) => sink.flush());
  }

  /** One line of JSON. Two separators are escaped, since some clients' line readers split on them. */
  writeRecord(record: object): void {
    const json =
      "data" in record && record.data instanceof Serialized
        ? `${JSON.stringify({ ...record, data: undefined }).slice(0, -1)},"data":${record.data.json}}`
        : JSON.stringify(record);
    this.write(`${json.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`);
  }

  /** A promise while too much is waiting, else undefined. */
  backpressure(): Promise<void> | undefined {
    return this.#waitingBytes > HIGH_WATER_BYTES ? this.#flushed : undefined;
  }

  async flush(): Promise<void> {
    while (this.#flushed) await this.#flushed;
    if (this.#failure) exitOnFailedWrite(this.#failure);
  }

  async #flush(first: Promise<unknown>): Promise<void> {
    await first;
    while (this.#waitingBytes > 0) {
      const flushing = this.#waitingBytes;
      await this.#attempt((sink) => sink.flush());
      this.#waitingBytes -= flushing;
    }
    this.#flushed = undefined;
  }

  async #attempt(operation: (sink: Bun.FileSink) => unknown): Promise<void> {
    try {
      this.#sink ??= Bun.stdout.writer();
      await operation(this.#sink);
    } catch (error) {
      if (!this.#defersFailure) exitOnFailedWrite(error);
      this.#failure ??= error;
    }
  }
}

function exitOnFailedWrite(error: unknown): never {
  const readerHasGone = errorCode(error) === "EPIPE" || errorCode(error) === "ECONNRESET";
  if (readerHasGone) process.exit(BROKEN_PIPE_EXIT);
  process.exit(reportFailure(new UserError(`The output could not be written: ${messageOf(error)}`)));
}

export const stdout = new Stdout();

/** Sends whatever extensions and libraries print to stderr, so that stdout carries nothing but what we write to it. */
export function takeStdout(): void {
  // Neither touches a stream until something is printed: making one costs a fifth of start-up.
  let diverted: NodeConsole | undefined;
  for (const method of Object.keys(console).filter((name) => PRINTING_METHOD.test(name))) {
    Reflect.set(console, method, (...values: unknown[]) => {
      diverted ??= new (process.getBuiltinModule("node:console").Console)(process.stderr);
      Reflect.apply(Reflect.get(diverted, method), diverted, values);
    });
  }
  // Redefining the property would first make its stream. Assigning to it does not.
  Reflect.set(process, "stdout", undefined);
  Object.defineProperty(process, "stdout", { get: () => process.stderr, configurable: true });
}

/** The same, until the function that it returns is called. */
export function borrowStdout(): () => void {
  const [methods, stream] = [{ ...console }, process.stdout];
  takeStdout();
  return () => {
    Object.assign(console, methods);
    Object.defineProperty(process, "stdout", { value: stream, configurable: true });
  };
}
