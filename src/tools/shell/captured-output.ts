// A command's output: a bounded tail in memory, and the whole of it in a log once the tail is not enough.

import stripAnsi from "strip-ansi";
import { unfinishedLength } from "../../platform/secrets/detect.ts";
import type { SpillFile, SpillStore } from "../output/spill-store.ts";
import { MAX_OUTPUT_BYTES, MAX_OUTPUT_LINES, type Truncation, truncateTail } from "../output/truncate.ts";

/** More than is shown, since escape sequences and overwritten progress lines are dropped from it. */
const WINDOW_CHARS = 4 * MAX_OUTPUT_BYTES;

export interface CaptureOptions {
  spills?: SpillStore | undefined;
  maskSecrets?: ((text: string) => string) | undefined;
  /** Receives each new piece of output, masked, with its escape sequences still in it. */
  onOutput?: ((delta: string) => void) | undefined;
}

export class CapturedOutput {
  readonly #options: CaptureOptions;
  readonly #decoder = new TextDecoder();
  /** A secret could straddle two chunks, so what may be its start waits for the next one. */
  #unfinished = "";
  #window = "";
  #isWindowPartial = false;
  #bytes = 0;
  #newlines = 0;
  #log: SpillFile | undefined;
  #isLogStarted = false;

  constructor(options: CaptureOptions) {
    this.#options = options;
  }

  append(data: Uint8Array): void {
    this.#bytes += data.length;
    for (let at = data.indexOf(10); at >= 0; at = data.indexOf(10, at + 1)) this.#newlines++;
    const text = this.#unfinished + this.#decoder.decode(data, { stream: true });
    this.#unfinished = text.slice(text.length - unfinishedLength(text));
    this.#accept(text.slice(0, text.length - this.#unfinished.length));
  }

  /** The end of the output so far, as plain text. */
  tail(): Truncation {
    const tail = truncateTail(plainText(this.#window + this.#masked(this.#unfinished)));
    if (!this.#isWindowPartial) return tail;
    const totalLines = this.#newlines + (this.#window.endsWith("\n") ? 0 : 1);
    return { ...tail, truncated: true, truncatedBy: tail.truncatedBy ?? "bytes", totalLines, totalBytes: this.#bytes };
  }

  finish(): { tail: Truncation; logPath: string | undefined } {
    const rest = this.#unfinished + this.#decoder.decode();
    this.#unfinished = "";
    this.#accept(rest);
    const tail = this.tail();
    if (tail.truncated) this.#startLog();
    return { tail, logPath: this.#log?.close() };
  }

  #accept(raw: string): void {
    if (!raw) return;
    const text = this.#masked(raw);
    this.#log?.append(text);
    this.#window += text;
    if (this.#window.length > 2 * WINDOW_CHARS || this.#newlines > 2 * MAX_OUTPUT_LINES) this.#startLog();
    if (this.#window.length > 2 * WINDOW_CHARS) {
      this.#window = this.#window.slice(-WINDOW_CHARS);
      this.#isWindowPartial = true;
    }
    this.#options.onOutput?.(text);
  }

  #startLog(): void {
    if (this.#isLogStarted) return;
    this.#isLogStarted = true;
    this.#log = this.#options.spills?.openLog("shell");
    this.#log?.append(this.#window);
  }

  #masked(text: string): string {
    return text && (this.#options.maskSecrets?.(text) ?? text);
  }
}

/** Roughly what a terminal would be left showing: no escape sequences, and only the last state of a progress line. */
export function plainText(output: string): string {
  // Bun.stripANSI would drop all that follows an unfinished sequence, and the error is usually at the end.
  const text = stripAnsi(output).replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/g, "");
  if (!text.includes("\r")) return text;
  return text
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}
