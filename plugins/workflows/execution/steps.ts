import { AsyncLocalStorage } from "node:async_hooks";
import { messageOf, UserError } from "atomic-agent/plugin";
import { type Entry, entriesOf, isOpen } from "../engine/journal.ts";
import type { Lease } from "../engine/lease.ts";
import type { Ending, Opening, OpeningOf } from "../engine/records.ts";
import { currentSteps } from "../runs/view.ts";
import { BudgetTracker } from "./budget-tracker.ts";
import type { EditTracker } from "./edit-tracker.ts";
import { Replay, type StepOpening } from "./replay.ts";
import { halted, Interruption, StepFailure, type Stop } from "./stops.ts";

/** Far above real use; it ends a loop that would never end. */
const MAX_STEPS = 10_000;
const WARN_AT_STEPS = 9_000;
/** How long only questions must be open before the run is parked. */
const QUIET_MS = 50;

/** One go at a step. */
export interface Attempt<Head> {
  readonly opening: Head;
  /** Whether it takes over from a go that was interrupted or that failed. */
  readonly repeated: boolean;
  readonly signal: AbortSignal;
  /** Set by work that tries several times. */
  attempts?: number;
}

type Unclocked<T> = T extends unknown ? Omit<T, "clock"> : never;

interface Saved<Head> {
  opening: Head;
  value: unknown;
  tries: StepFailure["tries"];
}

/** Runs the steps of one execution: each is replayed from the journal, or else done and written to it. */
export class Steps {
  readonly budget: BudgetTracker;
  /** The failures after which the workflow made no further call. */
  latestFailures: StepFailure[] = [];
  private readonly replay: Replay;
  private readonly forgiven: ReadonlySet<string>;
  private readonly stopped = Promise.withResolvers<Stop>();
  private readonly interruption = new AbortController();
  private readonly active = new Set<Promise<unknown>>();
  private readonly withinStep = new AsyncLocalStorage<string>();
  private readonly warnings = new Set<string>();
  private editsChecked: Promise<void> | undefined;
  private count: number;
  private isStopping = false;
  private openQuestions = 0;
  private quietTimer: Timer | undefined;

  constructor(
    private readonly lease: Lease,
    private readonly onWarning: (message: string) => void,
    readonly edits?: EditTracker,
  ) {
    this.budget = new BudgetTracker(lease, onWarning);
    this.replay = new Replay(lease.journal);
    this.count = currentSteps(lease.journal).length;
    this.forgiven = new Set(entriesOf(lease.journal, "halt").flatMap(({ opening }) => opening.retry));
  }

  /** Each warning is given once. */
  warn(message: string): void {
    if (!this.warnings.has(message)) this.onWarning(message);
    this.warnings.add(message);
  }

  /** Lets no further step start. Those in hand go on. */
  stop(reason: Stop): void {
    this.isStopping = true;
    this.stopped.resolve(reason);
  }

  /** Stops the steps in hand too. */
  interrupt(reason: Stop): void {
    this.stop(reason);
    this.interruption.abort();
  }

  /** The first reason to stop that is given, once what the steps in hand came to is in the journal. */
  async settled(): Promise<Stop> {
    const stop = await this.stopped.promise;
    while (this.active.size > 0) await Promise.allSettled(this.active);
    clearTimeout(this.quietTimer);
    // The questions of earlier executions that this one no longer asks.
    const stale = stop.kind === "wait" ? entriesOf(this.replay.leftovers(), "gate").filter(isOpen) : [];
    for (const gate of stale) await this.end(gate, { outcome: "interrupted" });
    return stop;
  }

  /** A call takes a record with its `name` and `print`, if it `accepts` it. A repeat keeps that record's opening. */
  run<Head extends OpeningOf<"task" | "tool">>(
    call: Head,
    scope: AbortSignal,
    work: (attempt: Attempt<Head>) => Promise<unknown>,
    accepts?: (saved: Head) => boolean,
  ): Promise<Saved<Head>> {
    const signal = AbortSignal.any([scope, this.interruption.signal]);
    return this.track(async () => {
      const record = await this.claim(call, signal, accepts);
      if (record && this.stands(record)) return this.resultOf(record, true);
      // No sooner, since the workflow may fetch its edits as it starts.
      this.editsChecked ??= this.checkEdits();
      await this.editsChecked;
      const entry = await this.begin({ ...call, ...record?.opening, follows: record?.id }, signal);
      if (!record && this.replay.hasUnusedResult(call.name)) {
        this.warn(`"${call.label}" runs again, because its saved answer was to another request.`);
      }
      const attempt: Attempt<Head> = { opening: entry.opening, repeated: record !== undefined, signal };
      try {
        const value = await this.withinStep.run(call.label, work, attempt).finally(() => this.recordEdits());
        await this.end(entry, { outcome: "value", value, attempts: attempt.attempts });
      } catch (thrown) {
        const error = { name: thrown instanceof Error ? thrown.name : "Error", message: messageOf(thrown) };
        const { attempts } = attempt;
        await this.end(entry, signal.aborted ? { outcome: "interrupted" } : { outcome: "error", error, attempts });
      }
      this.throwIfStopped(signal);
      return this.resultOf(entry, false);
    });
  }

  async ask(call: OpeningOf<"gate">, scope: AbortSignal): Promise<unknown> {
    const gate = await this.track(async () => {
      const record = await this.claim(call, scope);
      return record && record.ending?.outcome !== "interrupted" ? record : this.begin(call, scope);
    });
    if (!gate.ending) {
      await this.answerOrAbort(gate, scope);
      if (this.isStopping) throw new Interruption();
      // With no answer, the workflow that asked has ended, and its parent may go on.
      const { delivery } = gate;
      await this.track(() => this.end(gate, delivery ? { outcome: "value", ...delivery } : { outcome: "interrupted" }));
    }
    return this.resultOf(gate, false).value;
  }

  private async claim<Head extends StepOpening>(
    call: Head,
    signal: AbortSignal,
    accepts?: (saved: Head) => boolean,
  ): Promise<Entry<Head> | undefined> {
    const outer = this.withinStep.getStore();
    // A replay skips the outer step, and a stop would leave it waiting for the inner one for ever.
    if (outer !== undefined) {
      throw new UserError(`ctx cannot be called from within the step "${outer}". Call it afterwards.`);
    }
    this.latestFailures = [];
    const record = await this.replay.claim(call, accepts);
    this.throwIfStopped(signal);
    return record;
  }

  private async checkEdits(): Promise<void> {
    const obstacle = await this.edits?.check().catch(messageOf);
    if (obstacle) this.stop(halted("blocked", obstacle));
  }

  /** A failure here must not cost the step its result. The next step records what this one could not. */
  private async recordEdits(): Promise<void> {
    await this.edits?.record().catch((error) => this.warn(`Its edits could not be recorded: ${messageOf(error)}`));
  }

  /** Whether a record is the last word on its step. */
  private stands({ id, ending }: Entry): boolean {
    return ending?.outcome === "value" || (ending?.outcome === "error" && !this.forgiven.has(id));
  }

  /** Opens a step, unless a limit stops the run. */
  private begin<Head extends Opening>(opening: Head, signal: AbortSignal): Promise<Entry<Head>> {
    if (++this.count > WARN_AT_STEPS) this.warn(`The run is nearing its limit of ${MAX_STEPS} steps.`);
    if (this.count > MAX_STEPS) {
      const reason = `The run has reached the limit of ${MAX_STEPS} steps. Split the work over several runs.`;
      this.stop({ kind: "end", result: { status: "failed", reason } });
    }
    const exhausted = this.budget.check();
    if (exhausted) this.stop(halted("blocked", exhausted));
    this.throwIfStopped(signal);
    return this.lease.open(opening).catch(leaseLost);
  }

  private end(entry: Entry, outcome: Unclocked<Ending>): Promise<void> {
    return this.lease.end(entry, { ...outcome, clock: this.budget.clock }).catch(leaseLost);
  }

  private throwIfStopped(signal: AbortSignal): void {
    if (signal.aborted || this.isStopping) throw new Interruption();
  }

  private resultOf<Head extends StepOpening>({ id, opening, ending }: Entry<Head>, cached: boolean): Saved<Head> {
    if (!ending || ending.outcome === "interrupted") throw new Interruption();
    const tries = { attempts: ending.attempts ?? 1, cached };
    // A copy, since the workflow may change what it is given.
    if (ending.outcome === "value") return { opening, value: structuredClone(ending.value), tries };
    const failure = new StepFailure(ending.error, id, opening.label, tries);
    this.latestFailures.push(failure);
    throw failure;
  }

  private async answerOrAbort(gate: Entry, scope: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<unknown>();
    const unsubscribe = this.lease.deliveries.subscribe((entry) => entry === gate && resolve(entry));
    scope.addEventListener("abort", resolve, { once: true });
    this.openQuestions++;
    this.parkWhenQuiet();
    if (!gate.delivery && !scope.aborted) await promise;
    this.openQuestions--;
    unsubscribe();
  }

  private track<T>(job: () => Promise<T>): Promise<T> {
    const running = job();
    this.active.add(running);
    return running.finally(() => {
      this.active.delete(running);
      this.parkWhenQuiet();
    });
  }

  private parkWhenQuiet(): void {
    clearTimeout(this.quietTimer);
    if (this.isStopping || this.openQuestions === 0) return;
    this.quietTimer = setTimeout(() => {
      if (this.active.size === 0 && this.openQuestions > 0) this.stop({ kind: "wait" });
    }, QUIET_MS);
  }
}

/** A write fails only once the lease is lost, which is none of the workflow's business. */
function leaseLost(cause: unknown): never {
  throw new Interruption("The run can no longer be written.", { cause });
}
