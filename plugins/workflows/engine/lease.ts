import { setTimeout as sleep } from "node:timers/promises";
import { Emitter } from "atomic-agent/plugin";
import type { Backend } from "openworkflow/internal";
import { type Entry, isOpen, readDelivery, waitingIn } from "./journal.ts";
import type { Ending, Opening, Result } from "./records.ts";
import type { RetryingBackend } from "./retrying-backend.ts";

/** A result may have cost hours, so it is offered to an absent database for a long time. */
const OUTAGE_TIMEOUT_MS = 60 * 60_000;
const RENEWALS_PER_LEASE = 3;
const WAITING_KINDS: Opening["kind"][] = ["gate", "shift", "halt"];
/** Times for a run to come due at, on which all machines' clocks agree. */
export const LONG_AGO = new Date(0);
export const NEVER = new Date("9999-01-01");

export interface LeaseTerms {
  durationMs: number;
  /** How often signals and ownership are looked at. */
  pollMs: number;
}

/** The right to work on one run and to write its journal. It renews itself until it is given up. */
export class Lease {
  /** Entries whose signal has come. */
  readonly deliveries = new Emitter<Entry>();
  private readonly losing = new AbortController();
  /** Aborts when the run was quit, was taken over, or can no longer be written. */
  readonly lost: AbortSignal = this.losing.signal;
  private readonly disposed = new AbortController();
  private readonly backend: Backend;
  private entryCount: number;

  constructor(
    retrying: RetryingBackend,
    readonly holder: { workflowRunId: string; workerId: string },
    terms: LeaseTerms,
    readonly journal: Entry[],
  ) {
    this.backend = retrying.within(OUTAGE_TIMEOUT_MS);
    this.entryCount = journal.length;
    this.keep(terms).catch((error) => this.disposed.signal.aborted || this.losing.abort(error));
  }

  /** Adds an entry. The name of its signal is known only once it waits for it, so no signal can come too early. */
  async open<Head extends Opening>(opening: Head): Promise<Entry<Head>> {
    const signal = WAITING_KINDS.includes(opening.kind) ? crypto.randomUUID() : undefined;
    const context = signal ? ({ kind: "signal-wait", signal, timeoutAt: NEVER.toISOString() } as const) : null;
    const attempt = { ...this.holder, stepName: String(this.entryCount++), config: JSON.stringify(opening), context };
    const { id } = await this.write(() =>
      this.backend.createStepAttempt({ ...attempt, kind: context?.kind ?? "function" }),
    );
    const entry = { id, opening, openedAt: new Date(), signal };
    this.journal.push(entry);
    return entry;
  }

  async end(entry: Entry, ending: Ending): Promise<void> {
    const output = JSON.stringify(ending);
    await this.write(() => this.backend.completeStepAttempt({ ...this.holder, stepAttemptId: entry.id, output }));
    // Parsed again, so that the code which goes on sees just what a replay would.
    entry.ending = JSON.parse(output);
    entry.endedAt = new Date();
  }

  /** Gives the run up: until a signal comes, or for another worker to take at once. */
  async release(until: "signal" | "now"): Promise<void> {
    this[Symbol.dispose]();
    const availableAt = until === "signal" ? NEVER : LONG_AGO;
    await this.write(() => this.backend.sleepWorkflowRun({ ...this.holder, availableAt }));
  }

  async finish(result: Result): Promise<void> {
    this[Symbol.dispose]();
    await this.write(() => this.backend.completeWorkflowRun({ ...this.holder, output: JSON.stringify(result) }));
  }

  /** Stops renewing. */
  [Symbol.dispose](): void {
    this.disposed.abort();
  }

  private async write<T>(request: () => Promise<T>): Promise<T> {
    this.lost.throwIfAborted();
    return request().catch((error) => {
      this.losing.abort(error);
      throw error;
    });
  }

  /** Renews the lease and takes in signals. It throws once the run is no longer ours. */
  private async keep({ durationMs, pollMs }: LeaseTerms): Promise<never> {
    const renewalMs = durationMs / RENEWALS_PER_LEASE;
    let renewedAt = performance.now();
    while (true) {
      await sleep(Math.min(pollMs, renewalMs), undefined, { signal: this.disposed.signal });
      const isDue = performance.now() - renewedAt >= renewalMs;
      if (isDue) renewedAt = performance.now();
      const run = isDue
        ? await this.backend.extendWorkflowRunLease({ ...this.holder, leaseDurationMs: durationMs })
        : await this.backend.getWorkflowRun(this.holder);
      if (run?.workerId !== this.holder.workerId) throw new Error("Another process now owns the run.");
      for (const entry of waitingIn(this.journal)) {
        const delivery = await readDelivery(this.backend, entry);
        if (!delivery || !isOpen(entry)) continue;
        entry.delivery = delivery;
        this.deliveries.emit(entry);
      }
    }
  }
}
