import { cutToBytes } from "../output/truncate.ts";

const GAP = "\n[… output left out …]\n";
const END_BYTES = 512 * 1024 - GAP.length;

/** Output for a caller that is a program, which can use more than a model: up to 1 MiB, taken from both ends. */
export class ProgramOutput {
  #head = "";
  readonly #tail: string[] = [];
  #tailChars = 0;
  #hasGap = false;

  append(delta: string): void {
    if (this.#head.length < END_BYTES) {
      this.#head += delta;
      return;
    }
    this.#tail.push(delta);
    this.#tailChars += delta.length;
    while (this.#tailChars - (this.#tail[0]?.length ?? 0) > END_BYTES) {
      this.#tailChars -= this.#tail.shift()?.length ?? 0;
      this.#hasGap = true;
    }
  }

  result(): { output: string; truncated: boolean } {
    const kept = this.#head + this.#tail.join("");
    if (!this.#hasGap && Buffer.byteLength(kept) <= 2 * END_BYTES) return { output: kept, truncated: false };
    return { output: cutToBytes(kept, END_BYTES) + GAP + cutToBytes(kept, END_BYTES, "tail"), truncated: true };
  }
}
