import { cutToBytes } from "../output/truncate.ts";

const GAP = "\n[… output left out …]\n";

/** The start and the end of a stream of text, in bounded memory. */
export class BothEnds {
  readonly #endChars: number;
  #head = "";
  readonly #tail: string[] = [];
  #tailChars = 0;
  #gap = "";

  constructor(keptChars: number) {
    this.#endChars = keptChars / 2;
  }

  append(delta: string): void {
    if (this.#head.length < this.#endChars) {
      this.#head += delta;
      return;
    }
    this.#tail.push(delta);
    this.#tailChars += delta.length;
    while (this.#tailChars - (this.#tail[0]?.length ?? 0) > this.#endChars) {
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
