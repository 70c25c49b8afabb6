// A command's output: its two ends in memory, and the whole of it in a log once they are not enough.

import stripAnsi from "strip-ansi";
import { unfinishedLength } from "../../platform/secrets/detect.ts";
import type { SpillFile, SpillStore } from "../output/spill-store.ts";
import { MAX_OUTPUT_BYTES, type Truncation, truncateTail } from "../output/truncate.ts";

/** More than is shown, since escape sequences and overwritten progress lines are dropped from it. */
const WINDOW_CHARS = 4 * MAX_OUTPUT_BYTES;
export const GAP = "\n[… output left out …]\n";

export interface CaptureOptions {
  spills?: SpillStore | undefined;
  maskSecrets(text: string): string;
  /** Receives each new piece of output, masked, with its escape sequences still in it. */
  onOutput?: ((delta: string) => void) | undefined;
  /** How much of each end is kept. */
  endChars?: number;
}

export class CapturedOutput {
  private readonly decoder = new TextDecoder();
  /** A secret could straddle two chunks, so what may be its start waits for the next one. */
  private unfinished = "";
  /** Set aside once the output is too long to hold. */
  private head: string | undefined;
  private latest = "";
  private log: SpillFile | undefined;
  private bytes = 0;
  private newlines = 0;

  constructor(private readonly options: CaptureOptions) {}

  append(data: Uint8Array): void {
    this.bytes += data.length;
    for (let at = data.indexOf(10); at >= 0; at = data.indexOf(10, at + 1)) this.newlines++;
    const text = this.unfinished + this.decoder.decode(data, { stream: true });
    this.unfinished = text.slice(text.length - unfinishedLength(text));
    this.accept(text.slice(0, text.length - this.unfinished.length));
  }

  /** The end of the output so far, as plain text. */
  tail(): Truncation {
    const window = this.latest.length > 2 * WINDOW_CHARS ? this.latest.slice(-WINDOW_CHARS) : this.latest;
    const tail = truncateTail(plainText(window + (this.unfinished && this.options.maskSecrets(this.unfinished))));
    if (window.length === this.latest.length && this.head === undefined) return tail;
    const totalLines = this.newlines + (window.endsWith("\n") ? 0 : 1);
    return { ...tail, truncated: true, truncatedBy: tail.truncatedBy ?? "bytes", totalLines, totalBytes: this.bytes };
  }

  /** `ends` is all that was kept, with `GAP` for the rest. There is a log if the tail is truncated. */
  finish(): { tail: Truncation; ends: string; logPath: string | undefined } {
    this.accept(this.unfinished + this.decoder.decode());
    this.unfinished = "";
    const tail = this.tail();
    if (this.head !== undefined) return { tail, ends: this.head + GAP + this.latest, logPath: this.log?.path };
    return {
      tail,
      ends: this.latest,
      logPath: tail.truncated ? this.options.spills?.openLog(this.latest)?.path : undefined,
    };
  }

  private accept(raw: string): void {
    if (!raw) return;
    const { maskSecrets, onOutput, spills, endChars = WINDOW_CHARS } = this.options;
    const text = maskSecrets(raw);
    this.log?.append(text);
    this.latest += text;
    if (this.latest.length > 2 * endChars) {
      if (this.head === undefined) this.log = spills?.openLog(this.latest);
      this.head ??= this.latest.slice(0, endChars);
      this.latest = this.latest.slice(-endChars);
    }
    onOutput?.(text);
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
