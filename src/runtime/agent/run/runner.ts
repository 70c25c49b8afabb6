// Whether the agent is busy: with one run at a time, or with an exclusive operation such as a manual compaction.

import { messageOf, UserError } from "../../../platform/errors.ts";
import type { ResultPatch } from "../../extensions/api/run-result.ts";
import type { Outcome } from "./loop.ts";
import type { QueuedMessage } from "./queues.ts";
import { Run, type RunParts } from "./run.ts";

export class Runner {
  /** How the latest run ended. */
  lastOutcome: Outcome | undefined;
  /** No work starts once this is set: it would run without the extensions, which may be guards. */
  isClosed = false;
  private run: Run | undefined;
  /** The latest run, up to and including its `agent_settled`. It never rejects. */
  private settled: Promise<void> = Promise.resolve();
  private readonly exclusive = new Map<AbortController, Promise<unknown>>();

  constructor(private readonly parts: RunParts) {}

  get isRunning(): boolean {
    return this.run !== undefined;
  }

  get isIdle(): boolean {
    return !this.isRunning && this.exclusive.size === 0;
  }

  get signal(): AbortSignal | undefined {
    return this.run?.whole.signal;
  }

  /** The agent must be idle. `first` is what started it; resolves once it has settled. */
  start(first: QueuedMessage, others: readonly QueuedMessage[] = []): Promise<void> {
    this.requireOpen();
    const run = new Run(this.parts);
    this.run = run;
    // A run that an `agent_settled` handler starts waits for the other handlers.
    this.settled = this.settled.then(() => this.perform(run, first, others));
    return this.settled;
  }

  /** Starts a run with what is queued, if the agent is idle and anything is. */
  startQueued(): void {
    const [first, ...others] = this.isIdle && !this.isClosed ? this.parts.queues.takeNext() : [];
    if (first) void this.start(first, others);
  }

  setResult(patch: ResultPatch): void {
    if (this.run) Object.assign(this.run.patch, patch);
  }

  interrupt(): void {
    this.run?.attempt.abort();
  }

  /** Stops the work in hand, and holds what is queued. */
  abort(): void {
    this.parts.queues.hold();
    this.run?.whole.abort();
    for (const controller of this.exclusive.keys()) controller.abort();
  }

  requireOpen(): void {
    if (this.isClosed)
      throw new UserError("This session has ended. Use the session that replaced it, or start a new one.");
  }

  /** Stops any run, waits for earlier operations, and keeps new runs from starting until `work` is done. */
  async runExclusive<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    this.requireOpen();
    const earlier = [...this.exclusive.values()];
    if (this.run) {
      this.parts.queues.hold();
      this.run.whole.abort();
      earlier.push(this.settled);
    }
    const controller = new AbortController();
    const operation = Promise.allSettled(earlier).then(() => {
      if (controller.signal.aborted) throw new UserError("It was stopped before it began.");
      return work(controller.signal);
    });
    this.exclusive.set(controller, operation);
    try {
      return await operation;
    } finally {
      this.exclusive.delete(controller);
      this.parts.recorder.storeNotes();
      this.startQueued();
    }
  }

  async waitForIdle(): Promise<void> {
    do await Promise.allSettled([this.settled, ...this.exclusive.values()]);
    while (!this.isIdle);
  }

  private async perform(run: Run, first: QueuedMessage, others: readonly QueuedMessage[]): Promise<void> {
    const { parts } = this;
    const startedAt = performance.now();
    const outcome = await run.perform(first, others).catch((error): Outcome => {
      parts.notify("error", messageOf(error));
      return "error";
    });
    this.lastOutcome = outcome;
    // Sent on after a failure, queued messages would each fail in turn.
    if (outcome === "error") parts.queues.hold();
    this.run = undefined;
    parts.recorder.storeNotes();
    parts.log.sync();
    const { reason, status = "error" } = run.patch;
    if (reason) parts.notify(status === "error" ? "error" : "warning", reason);
    const result = parts.meter.finish(outcome, run.patch, Math.round(performance.now() - startedAt));
    await parts.publish({ type: "agent_settled", aborted: outcome === "aborted", result });
    this.startQueued();
  }
}
