import type { InputEvent, Report } from "./input-event.ts";
import { InputParser, type Parsed } from "./input-parser.ts";
import { PasteBurst } from "./paste-burst.ts";

/** How long a pause ends each thing that may be unfinished. */
const TIMEOUT_MS = { key: process.env.SSH_TTY ? 100 : 25, burst: 30, sequence: 500, paste: 5000 };

export interface InputSink {
  /** The events of one read, together, so that they cost one frame. */
  input(events: InputEvent[]): void;
  report(report: Report): void;
}

/** Turns reads into events, and supplies the clock that the parser and the paste detector do without. */
export class InputReader {
  private readonly decoder = new TextDecoder();
  private readonly parser = new InputParser();
  private readonly burst = new PasteBurst();
  private timer: Timer | undefined;

  constructor(private readonly sink: InputSink) {}

  read(bytes: Uint8Array): void {
    this.dispose();
    const text = this.decoder.decode(bytes, { stream: true });
    // A terminal sends Alt and its key together, so an ESC that ended the last read was the Escape key.
    const escapeKey = this.parser.holdsEscapeBefore(text) ? this.sort(this.parser.flush()) : [];
    const events = [...escapeKey, ...this.sort(this.parser.push(text))];
    const waitingFor = this.parser.waitingFor ?? (this.burst.isHolding ? "burst" : undefined);
    if (waitingFor) this.flushAfter(TIMEOUT_MS[waitingFor]);
    if (events.length > 0) this.sink.input(events);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private flushAfter(delayMs: number): void {
    // If we were the busy party, the rest is already waiting to be read: it gets one turn of the loop first.
    const timer = setTimeout(() => {
      setImmediate(() => {
        if (this.timer !== timer) return;
        const events = [...this.sort(this.parser.flush()), ...this.burst.flush()];
        if (events.length > 0) this.sink.input(events);
      });
    }, delayMs);
    this.timer = timer;
  }

  private sort(parsed: Parsed[]): InputEvent[] {
    const events: InputEvent[] = [];
    for (const item of parsed) {
      if ("raw" in item) events.push(item);
      else this.sink.report(item);
    }
    return this.burst.push(events);
  }
}
