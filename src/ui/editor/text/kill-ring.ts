const CAPACITY = 60;

/** Text that was cut, newest last, as in Emacs and readline. */
export class KillRing {
  readonly #entries: string[] = [];

  get newest(): string | undefined {
    return this.#entries.at(-1);
  }

  push(text: string): void {
    this.#entries.push(text);
    if (this.#entries.length > CAPACITY) this.#entries.shift();
  }

  /** Joins a cut to the one before it, so that a run of cuts comes back in one piece. */
  extend(text: string, side: "front" | "back"): void {
    const newest = this.#entries.pop() ?? "";
    this.#entries.push(side === "front" ? text + newest : newest + text);
  }

  rotate(): void {
    this.#entries.unshift(...this.#entries.splice(-1));
  }
}
