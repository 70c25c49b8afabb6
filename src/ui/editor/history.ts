const CAPACITY = 200;

/** Earlier prompts, browsed like a shell's. The draft that was being written comes back at the end. */
export class History {
  /** Newest first. */
  #entries: string[] = [];
  #browsing: { index: number; draft: string } | undefined;

  get entries(): readonly string[] {
    return this.#entries;
  }

  add(text: string): void {
    this.#entries = [text, ...this.#entries.filter((entry) => entry !== text)].slice(0, CAPACITY);
    this.#browsing = undefined;
  }

  /** The entry before the one shown, or undefined if there is none. `current` is the editor's text. */
  older(current: string): string | undefined {
    const { index, draft } = this.#position(current) ?? { index: -1, draft: current };
    const entry = this.#entries[index + 1];
    if (entry !== undefined) this.#browsing = { index: index + 1, draft };
    return entry;
  }

  newer(current: string): string | undefined {
    const position = this.#position(current);
    if (!position) return undefined;
    const { index, draft } = position;
    this.#browsing = index > 0 ? { index: index - 1, draft } : undefined;
    return this.#entries[index - 1] ?? draft;
  }

  /** An entry that has been edited is a draft of its own, so that browsing on cannot lose the edit. */
  #position(current: string): { index: number; draft: string } | undefined {
    return this.#browsing && this.#entries[this.#browsing.index] === current ? this.#browsing : undefined;
  }
}
