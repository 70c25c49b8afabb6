import { Emitter } from "atomic-agent/plugin";
import type { Backend } from "openworkflow/internal";
import { type Entry, readDelivery } from "./journal.ts";
import { type Ending, encode, type Opening, type Result } from "./records.ts";
import type { RetryingBackend } from "./retrying-backend.ts";

/** A result may have cost hours, so it is offered to an absent database for a long time. */
const OUTAGE_TIMEOUT_MS = 60 * 60_000;
const RENEWALS_PER_LEASE = 3;
/** Times for a run to come due at, on which all machines' clocks agree. */
export const LONG_AGO = new Date(0);
export const NEVER = new Date("9999-01-01");

export interface LeaseTerms {
  durationMs: number;
  /** How often signals and ownership are looked at. */
  pollMs: number;
}

interface Holder {
  workflowRunId: string;
  workerId: string;
}

/** The right to work on one run and to write its journal. It renews itself until it is given up. */
export class Lease {
  readonly journal: Entry[];
  /** Entries whose signal has come. */
  readonly deliveries = new Emitter<Entry>();
  readonly #retrying: RetryingBackend;
  readonly #holder: Holder;
  readonly #terms: LeaseTerms;
  readonly #lost = new AbortController();
  readonly #waiting: Set<Entry>;
  #entryCount: number;
  #renewedAt = performance.now();
  #timer: Timer | undefined;

  constructor(retrying: RetryingBackend, holder: Holder, terms: LeaseTerms, journal: Entry[]) {
    this.#retrying = retrying;
    this.#holder = holder;
    this.#terms = terms;
    this.journal = journal;
    this.#entryCount = journal.length;
    this.#waiting = new Set(journal.filter((entry) => entry.signal && !entry.ending && !entry.delivery));
    this.#schedule();
  }

  /** Aborts when the run was quit, was taken over, or can no longer be written. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Adds an entry for work that this process does. */
  open<Head extends Opening>(opening: Head): Promise<Entry<Head>> {
    return this.#add(opening, undefined);
  }

  /** Adds an entry that waits for a signal. Its name is known only once it waits, so no signal can come too early. */
  async wait<Head extends Opening>(opening: Head): Promise<Entry<Head>> {
    const entry = await this.#add(opening, crypto.randomUUID());
    this.#waiting.add(entry);
    return entry;
  }

  async end(entry: Entry, ending: Ending): Promise<void> {
    const output = encode(ending);
    this.#waiting.delete(entry);
    await this.#write((backend) => backend.completeStepAttempt({ ...this.#holder, stepAttemptId: entry.id, output }));
    // Parsed again, so that the code which goes on sees just what a replay would.
    entry.ending = JSON.parse(output);
    entry.endedAt = new Date();
  }

  /** Gives the run up until a signal comes. */
  park(): Promise<void> {
    return this.#giveUp((backend) => backend.sleepWorkflowRun({ ...this.#holder, availableAt: NEVER }));
  }

  /** Gives the run up for another worker to take at once. */
  handBack(): Promise<void> {
    return this.#giveUp((backend) => backend.sleepWorkflowRun({ ...this.#holder, availableAt: LONG_AGO }));
  }

  finish(result: Result): Promise<void> {
    return this.#giveUp((backend) => backend.completeWorkflowRun({ ...this.#holder, output: encode(result) }));
  }

  /** Stops renewing. */
  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async #add<Head extends Opening>(opening: Head, signal: string | undefined): Promise<Entry<Head>> {
    const attempt = {
      ...this.#holder,
      stepName: String(this.#entryCount++),
      config: encode(opening),
      ...(signal
        ? ({ kind: "signal-wait", context: { kind: "signal-wait", signal, timeoutAt: NEVER.toISOString() } } as const)
        : ({ kind: "function", context: null } as const)),
    };
    const { id } = await this.#write((backend) => backend.createStepAttempt(attempt));
    const entry = { id, opening, openedAt: new Date(), signal };
    this.journal.push(entry);
    return entry;
  }

  async #giveUp(request: (backend: Backend) => Promise<unknown>): Promise<void> {
    this[Symbol.dispose]();
    await this.#write(request);
  }

  async #write<T>(request: (backend: Backend) => Promise<T>): Promise<T> {
    this.lost.throwIfAborted();
    try {
      return await this.#retrying.write(OUTAGE_TIMEOUT_MS, request);
    } catch (error) {
      this.#lost.abort(error);
      throw error;
    }
  }

  #schedule(): void {
    const interval = Math.min(this.#terms.pollMs, this.#terms.durationMs / RENEWALS_PER_LEASE);
    this.#timer = setTimeout(async () => {
      try {
        await this.#retrying.read(OUTAGE_TIMEOUT_MS, (backend) => this.#poll(backend));
        if (this.#timer) this.#schedule();
      } catch (error) {
        if (this.#timer) this.#lost.abort(error);
      }
    }, interval);
  }

  async #poll(backend: Backend): Promise<void> {
    if (!this.#timer) return;
    await this.#confirm(backend);
    for (const entry of this.#waiting) {
      const delivery = await readDelivery(backend, entry);
      if (!delivery || !this.#waiting.delete(entry)) continue;
      entry.delivery = delivery;
      this.deliveries.emit(entry);
    }
  }

  /** Throws unless the run is still ours. */
  async #confirm(backend: Backend): Promise<void> {
    const leaseDurationMs = this.#terms.durationMs;
    const now = performance.now();
    if (now - this.#renewedAt >= leaseDurationMs / RENEWALS_PER_LEASE) {
      await backend.extendWorkflowRunLease({ ...this.#holder, leaseDurationMs });
      this.#renewedAt = now;
      return;
    }
    const run = await backend.getWorkflowRun(this.#holder);
    if (run?.workerId !== this.#holder.workerId) throw new Error("Another process now owns the run.");
  }
}
