import { AsyncLocalStorage } from "node:async_hooks";
import { messageOf, UserError } from "atomic-agent/plugin";
import { type Entry, entriesOf, isOpen } from "../engine/journal.ts";
import type { Lease } from "../engine/lease.ts";
import type { Ending, Opening, Question, Spent } from "../engine/records.ts";
import type { StepEntry } from "../runs/view.ts";
import type { BudgetTracker } from "./budget-tracker.ts";
import { type CallKey, Replay } from "./replay.ts";
import { halted, Interruption, StepFailure, type Stop } from "./stops.ts";

/** Far above real use; it ends a loop that would never end. */
const MAX_JOURNAL_ENTRIES = 10_000;
const WARN_AT_ENTRIES = 9_000;
/** How long only questions must be open before the run is parked. */
const QUIET_MS = 50;

type WorkOpening = Extract<Opening, { kind: "task" | "tool" }>;

/** One go at a step. The work fills in what it used, whether or not it succeeds. */
export interface Attempt<Head> {
  readonly opening: Head;
  /** Whether it takes over from a go that was interrupted or that failed. */
  readonly repeated: boolean;
  readonly signal: AbortSignal;
  spent?: Spent;
  attempts?: number;
}

export interface Work<Head extends WorkOpening> extends CallKey {
  open(earlier: Opening | undefined): Head;
  run(attempt: Attempt<Head>): Promise<unknown>;
}

export interface Saved {
  opening: Opening;
  value: unknown;
  attempts: number;
  cached: boolean;
}

/** Runs the steps of one execution: each is replayed from the journal, or else done and written to it. */
export class Steps {
  readonly #lease: Lease;
  readonly #meter: BudgetTracker;
  readonly #warn: (message: string) => void;
  readonly #replay: Replay;
  readonly #forgiven: ReadonlySet<string>;
  readonly #stopped = Promise.withResolvers<Stop>();
  readonly #interrupt = new AbortController();
  readonly #active = new Set<Promise<unknown>>();
  readonly #withinStep = new AsyncLocalStorage<string>();
  #stopping = false;
  #openQuestions = 0;
  #quietTimer: Timer | undefined;
  #latestFailures: StepFailure[] = [];

  constructor(lease: Lease, meter: BudgetTracker, warn: (message: string) => void) {
    this.#lease = lease;
    this.#meter = meter;
    this.#warn = warn;
    this.#replay = new Replay(lease.journal);
    this.#forgiven = new Set(entriesOf(lease.journal, "halt").flatMap(({ opening }) => opening.retry));
  }

  /** The first reason to stop that was given. */
  get stopped(): Promise<Stop> {
    return this.#stopped.promise;
  }

  /** The failures after which the workflow made no further call. */
  get latestFailures(): readonly StepFailure[] {
    return this.#latestFailures;
  }

  /** Lets no further step start. Those in hand go on, unless they are interrupted. */
  stop(reason: Stop): void {
    this.#stopping = true;
    this.#stopped.resolve(reason);
  }

  interrupt(): void {
    this.#interrupt.abort();
  }

  /** Waits until what the steps in hand came to is in the journal. */
  async settle(): Promise<void> {
    while (this.#active.size > 0) await Promise.allSettled(this.#active);
    clearTimeout(this.#quietTimer);
  }

  /** Closes the questions of earlier executions that this one no longer asks. */
  async withdrawStaleQuestions(): Promise<void> {
    for (const gate of entriesOf(this.#replay.leftovers(), "gate").filter(isOpen)) await this.#withdraw(gate);
  }

  run<Head extends WorkOpening>(work: Work<Head>, scope: AbortSignal): Promise<Saved> {
    const signal = AbortSignal.any([scope, this.#interrupt.signal]);
    return this.#track(async () => {
      const record = await this.#claim(work, signal);
      if (record && this.#stands(record)) return this.#resultOf(record, true);
      this.#admit(signal);
      const entry = await this.#write(this.#lease.open({ ...work.open(record?.opening), follows: record?.id }));
      if (!record && this.#replay.hasUnusedResult(work.name)) {
        this.#warn(`"${entry.opening.label}" runs again, because its saved answer was to another request.`);
      }
      const attempt = { opening: entry.opening, repeated: record !== undefined, signal };
      await this.#write(this.#lease.end(entry, await this.#perform(work, attempt)));
      if (signal.aborted || this.#stopping) throw new Interruption();
      return this.#resultOf(entry, false);
    });
  }

  async ask(key: CallKey, label: string, question: Question, scope: AbortSignal): Promise<unknown> {
    const gate = await this.#track(async () => {
      const record = await this.#claim(key, scope);
      if (record && record.ending?.outcome !== "interrupted") return record;
      this.#admit(scope);
      return this.#write(this.#lease.wait({ kind: "gate", ...key, label, question }));
    });
    if (!gate.ending) {
      const value = await this.#answerTo(gate, scope);
      await this.#track(async () => {
        if (this.#stopping) throw new Interruption();
        await this.#write(this.#lease.end(gate, { outcome: "value", value, clock: this.#meter.clock }));
      });
    }
    return this.#resultOf(gate, false).value;
  }

  async #claim(key: CallKey, signal: AbortSignal): Promise<StepEntry | undefined> {
    const outer = this.#withinStep.getStore();
    // A replay skips the outer step, and a stop would leave it waiting for the inner one for ever.
    if (outer !== undefined) {
      throw new UserError(`ctx cannot be called from within the step "${outer}". Call it afterwards.`);
    }
    this.#latestFailures = [];
    const record = await this.#replay.claim(key);
    if (signal.aborted || this.#stopping) throw new Interruption();
    return record;
  }

  /** Whether a record is the last word on its step. */
  #stands({ id, ending }: Entry): boolean {
    return ending?.outcome === "value" || (ending?.outcome === "error" && !this.#forgiven.has(id));
  }

  #admit(signal: AbortSignal): void {
    const count = this.#lease.journal.length;
    if (count >= WARN_AT_ENTRIES) this.#warn(`The run is nearing its limit of ${MAX_JOURNAL_ENTRIES} steps.`);
    if (count >= MAX_JOURNAL_ENTRIES) {
      const reason = `The run has reached the limit of ${MAX_JOURNAL_ENTRIES} steps. Split the work over several runs.`;
      this.stop({ kind: "end", result: { status: "failed", reason } });
    }
    const exhausted = this.#meter.check();
    if (exhausted) this.stop(halted("blocked", exhausted));
    if (signal.aborted || this.#stopping) throw new Interruption();
  }

  async #perform<Head extends WorkOpening>(work: Work<Head>, attempt: Attempt<Head>): Promise<Ending> {
    const outcome = await this.#withinStep
      .run(attempt.opening.label, () => work.run(attempt))
      .then(
        (value) => ({ outcome: "value", value }) as const,
        (error) => {
          if (attempt.signal.aborted) return { outcome: "interrupted" } as const;
          const name = error instanceof Error ? error.name : "Error";
          return { outcome: "error", error: { name, message: messageOf(error) } } as const;
        },
      );
    const { spent, attempts } = attempt;
    if (spent) this.#meter.add(spent);
    return { ...outcome, spent, attempts, clock: this.#meter.clock };
  }

  #resultOf({ id, opening, ending }: StepEntry, cached: boolean): Saved {
    if (!ending || ending.outcome === "interrupted") throw new Interruption();
    const attempts = ending.attempts ?? 1;
    // A copy, since the workflow may change what it is given.
    if (ending.outcome === "value") return { opening, value: structuredClone(ending.value), attempts, cached };
    const failure = new StepFailure(ending.error, { entryId: id, label: opening.label, attempts, cached });
    this.#latestFailures.push(failure);
    throw failure;
  }

  async #answerTo(gate: Entry, scope: AbortSignal): Promise<unknown> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const unsubscribe = this.#lease.deliveries.subscribe((entry) => entry === gate && resolve());
    scope.addEventListener("abort", () => resolve(), { once: true });
    this.#openQuestions++;
    this.#parkWhenQuiet();
    if (!gate.delivery && !scope.aborted) await promise;
    this.#openQuestions--;
    unsubscribe();
    if (gate.delivery) return gate.delivery.value;
    // The workflow that asked has ended, and its parent may go on.
    if (!this.#stopping) await this.#track(() => this.#write(this.#withdraw(gate)));
    throw new Interruption();
  }

  #withdraw(gate: Entry): Promise<void> {
    return this.#lease.end(gate, { outcome: "interrupted", clock: this.#meter.clock });
  }

  async #track<T>(job: () => Promise<T>): Promise<T> {
    const running = job();
    this.#active.add(running);
    try {
      return await running;
    } finally {
      this.#active.delete(running);
      this.#parkWhenQuiet();
    }
  }

  #parkWhenQuiet(): void {
    clearTimeout(this.#quietTimer);
    if (this.#stopping || this.#openQuestions === 0) return;
    this.#quietTimer = setTimeout(() => {
      if (this.#active.size === 0 && this.#openQuestions > 0) this.stop({ kind: "wait" });
    }, QUIET_MS);
  }

  /** A write fails only once the lease is lost, which is none of the workflow's business. */
  #write<T>(request: Promise<T>): Promise<T> {
    return request.catch((cause) => {
      throw new Interruption("The run can no longer be written.", { cause });
    });
  }
}
