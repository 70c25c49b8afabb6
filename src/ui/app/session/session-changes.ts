/** Knows when the session is being replaced or reloaded, since a prompt would then go to the one that is ending. */
export class SessionChanges {
  #current: PromiseWithResolvers<void> | undefined;

  /** Undefined while there is no change under way. */
  get pending(): Promise<void> | undefined {
    return this.#current?.promise;
  }

  async run<Result>(change: () => Promise<Result>): Promise<Result> {
    this.#current ??= Promise.withResolvers();
    try {
      return await change();
    } finally {
      this.end();
    }
  }

  /** The new session can take prompts, though whoever asked for it may still be at work in it. */
  end(): void {
    this.#current?.resolve();
    this.#current = undefined;
  }
}
