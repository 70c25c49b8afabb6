// Standard output for programs: in order, never dropped, and never faster than it is read.

import type { SessionEvent } from "../../runtime/agent/events.ts";

/** With more than this waiting for a slow reader, `drained` holds the agent back. */
const HIGH_WATER_BYTES = 1024 ** 2;
/** What a shell gives a program whose reader has gone. */
const BROKEN_PIPE_EXIT = 141;

export class Output {
  readonly #sink = Bun.stdout.writer();
  #waitingBytes = 0;
  #flushed: Promise<void> | undefined;

  write(text: string): void {
    this.#waitingBytes += text.length;
    const pending = this.#attempt(() => this.#sink.write(text));
    this.#flushed ??= this.#flush(pending);
  }

  /** One line of JSON. Two separators are escaped, since some clients' line readers split on them. */
  writeRecord(record: object): void {
    this.write(
      `${JSON.stringify(record).replace(/[\u2028\u2029]/g, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`)}\n`,
    );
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

/** An event as JSON and RPC clients get it. They rebuild a streaming message from its deltas. */
export function wireEvent(event: SessionEvent): object {
  if (event.type !== "message_update") return event;
  const { partial: _whole, ...assistantMessageEvent } = event.assistantMessageEvent;
  return { type: event.type, usage: event.message.usage, assistantMessageEvent };
}
