/** Work that outlasts the run that began it, and that a headless mode must not cut short. */
export class BackgroundWork {
  readonly #running = new Set<Promise<unknown>>();

  get pending(): boolean {
    return this.#running.size > 0;
  }

  add(work: Promise<unknown>): void {
    const tracked = work.finally(() => this.#running.delete(tracked));
    this.#running.add(tracked);
  }

  /** Resolves once nothing is left, counting what is added meanwhile. */
  async settled(): Promise<void> {
    while (this.pending) await Promise.allSettled(this.#running);
  }
}
