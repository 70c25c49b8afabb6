import type { Entry } from "../engine/journal.ts";
import { currentSteps, type StepEntry } from "../runs/view.ts";

export type StepOpening = StepEntry["opening"];

export function fingerprint(...parts: unknown[]): string {
  return new Bun.CryptoHasher("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 24);
}

/**
 * Pairs the calls of a workflow that is running again with the records of its earlier executions. Records are handed
 * out in the order in which they ended, so that concurrent code takes the same course as it did before.
 */
export class Replay {
  private readonly unclaimed: Map<string, StepEntry[]>;
  private readonly queue: { clock: number; proceed(): void }[] = [];

  constructor(journal: readonly Entry[]) {
    this.unclaimed = Map.groupBy(currentSteps(journal), ({ opening }) => opening.name);
  }

  /** The call's record, if it has one. A call with no result yet goes on only after all those that have one. */
  async claim<Head extends StepOpening>(
    { name, print }: Head,
    accepts?: (saved: Head) => boolean,
  ): Promise<Entry<Head> | undefined> {
    // The name of a call is made from its kind too.
    const records = (this.unclaimed.get(name) ?? []) as Entry<Head>[];
    const index = records.findIndex(({ opening }) => opening.print === print && accepts?.(opening) !== false);
    const [record] = index < 0 ? [] : records.splice(index, 1);
    const ending = record?.ending?.outcome === "interrupted" ? undefined : record?.ending;
    await this.turnAt(ending?.clock ?? Number.POSITIVE_INFINITY);
    return record;
  }

  /** Whether a call of this name has a saved result that no call has taken. */
  hasUnusedResult(name: string): boolean {
    return this.unclaimed.get(name)?.some(({ ending }) => ending?.outcome === "value") ?? false;
  }

  /** The records that no call has asked for. */
  leftovers(): StepEntry[] {
    return [...this.unclaimed.values()].flat();
  }

  private turnAt(clock: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.queue.splice(this.queue.findLastIndex((other) => other.clock <= clock) + 1, 0, { clock, proceed: resolve });
    if (this.queue.length === 1) this.releaseNext();
    return promise;
  }

  /** One for each turn of the event loop, so that the calls which a result leads to have joined the queue. */
  private releaseNext(): void {
    setImmediate(() => {
      this.queue.shift()?.proceed();
      if (this.queue.length > 0) this.releaseNext();
    });
  }
}
