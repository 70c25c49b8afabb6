import { cutToBytes } from "../output/truncate.ts";

const GAP = "\n[… output left out …]\n";
/** Enough for the passes of a very large test run, which are folded afterwards. */
const END_CHARS = 4 * 1024 ** 2;

/** The start and the end of a stream of text, in bounded memory. */
export class BothEnds {
  #head = "";
  readonly #tail: string[] = [];
  #tailChars = 0;
  #gap = "";

  append(delta: string): void {
    if (this.#head.length < END_CHARS) {
      this.#head += delta;
      return;
    }
    this.#tail.push(delta);
    this.#tailChars += delta.length;
    while (this.#tailChars - (this.#tail[0]?.length ?? 0) > END_CHARS) {
      this.#tailChars -= this.#tail.shift()?.length ?? 0;
      this.#gap = GAP;
    }
  }

  within(maxBytes = Number.POSITIVE_INFINITY): { output: string; truncated: boolean } {
    const kept = this.#head + this.#gap + this.#tail.join("");
    if (Buffer.byteLength(kept) <= maxBytes) return { output: kept, truncated: this.#gap !== "" };
    const half = maxBytes / 2 - GAP.length;
    return { output: cutToBytes(kept, half) + GAP + cutToBytes(kept, half, "tail"), truncated: true };
  }
}
