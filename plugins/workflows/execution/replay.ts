import type { Entry } from "../engine/journal.ts";
import { currentSteps, type StepEntry } from "../runs/view.ts";

/** Time for code outside `ctx`, such as reading a file, to reach a call whose record another call would take. */
const MISMATCH_WAIT_MS = 50;

/** Which call this is. `name` must match a record; `print` chooses among several that do. */
export interface CallKey {
  name: string;
  print: string;
}

export function fingerprint(...parts: unknown[]): string {
  return new Bun.CryptoHasher("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 24);
}

/**
 * Pairs the calls of a workflow that is running again with the records of its earlier executions. Records are handed
 * out in the order in which they ended, so that concurrent code takes the same course as it did before.
 */
export class Replay {
  readonly #unclaimed: Map<string, StepEntry[]>;
  readonly #queue: { clock: number; proceed(): void }[] = [];

  constructor(journal: readonly Entry[]) {
    this.#unclaimed = Map.groupBy(currentSteps(journal), ({ opening }) => opening.name);
  }

  /** The call's record, if it has one. A call with no result yet goes on only after all those that have one. */
  async claim({ name, print }: CallKey): Promise<StepEntry | undefined> {
    const records = this.#unclaimed.get(name) ?? [];
    const index = records.findIndex(({ opening }) => opening.print === print);
    if (index >= 0) {
      const [record] = records.splice(index, 1);
      const ending = record?.ending?.outcome === "interrupted" ? undefined : record?.ending;
      await this.#turnAt(ending?.clock ?? Number.POSITIVE_INFINITY);
      return record;
    }
    // A prompt may hold the time of day, or have been edited. It takes the oldest record that no call has matched.
    if (records.length > 0) await Bun.sleep(MISMATCH_WAIT_MS);
    await this.#turnAt(Number.POSITIVE_INFINITY);
    return records.shift();
  }

  /** The records that no call has asked for. */
  leftovers(): StepEntry[] {
    return [...this.#unclaimed.values()].flat();
  }

  #turnAt(clock: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#queue.splice(this.#queue.findLastIndex((other) => other.clock <= clock) + 1, 0, { clock, proceed: resolve });
    if (this.#queue.length === 1) this.#releaseNext();
    return promise;
  }

  /** One for each turn of the event loop, so that the calls which a result leads to have joined the queue. */
  #releaseNext(): void {
    setImmediate(() => {
      this.#queue.shift()?.proceed();
      if (this.#queue.length > 0) this.#releaseNext();
    });
  }
}
