// Whether the agent is busy: with one run at a time, or with an exclusive operation such as a manual compaction.

import type { Unsubscribe } from "../../../platform/emitter.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { textOf } from "../../../providers/messages.ts";
import type { RunTrigger } from "../../extensions/api/events/run.ts";
import type { ResultPatch } from "../../extensions/api/run-result.ts";
import type { SessionScope } from "../scope.ts";
import type { Outcome } from "./loop.ts";
import type { QueuedMessage } from "./queues.ts";
import { Run, type RunInput, type RunParts } from "./run.ts";
import { RunMeter } from "./run-meter.ts";

export class Runner {
  /** How the latest run ended. */
  lastOutcome: Outcome | undefined;
  readonly #meter: RunMeter;
  readonly #stopMetering: Unsubscribe;
  readonly #scope: SessionScope;
  readonly #parts: RunParts;
  #run: Run | undefined;
  /** The latest run, up to and including its `agent_settled`. It never rejects. */
  #settled: Promise<void> = Promise.resolve();
  readonly #exclusive = new Map<AbortController, Promise<unknown>>();
  #closed = false;

  constructor(scope: SessionScope, parts: RunParts) {
    this.#scope = scope;
    this.#parts = parts;
    this.#meter = new RunMeter(scope);
    this.#stopMetering = scope.log.onAppend((entry) => this.#meter.count(entry));
  }

  get isRunning(): boolean {
    return this.#run !== undefined;
  }

  get isIdle(): boolean {
    return !this.isRunning && this.#exclusive.size === 0;
  }

  get signal(): AbortSignal | undefined {
    return this.#run?.signal;
  }

  /** The agent must be idle. `first` is what started it; resolves once it has settled. */
  start(first: QueuedMessage, others: readonly QueuedMessage[] = []): Promise<void> {
    this.requireOpen();
    const run = new Run(this.#scope, this.#parts, this.#meter);
    this.#run = run;
    // A run that an `agent_settled` handler starts waits for the other handlers.
    this.#settled = this.#settled.then(() =>
      this.#perform(run, { starter: starterOf(first), messages: [first, ...others] }),
    );
    return this.#settled;
  }

  /** Starts a run with what is queued, if the agent is idle and anything is. */
  startQueued(): void {
    const [first, ...others] = this.isIdle && !this.#closed ? this.#parts.queues.takeNext() : [];
    if (first) void this.start(first, others);
  }

  setResult(patch: ResultPatch): void {
    if (this.#run) Object.assign(this.#run.patch, patch);
  }

  interrupt(): void {
    this.#run?.interrupt();
  }

  /** Stops the work in hand, and holds what is queued. */
  abort(): void {
    this.#parts.queues.hold();
    this.#run?.abort();
    for (const controller of this.#exclusive.keys()) controller.abort();
  }

  /** No work starts after this: it would run without the extensions, which may be guards. */
  close(): void {
    this.#closed = true;
    // The log may outlive the session.
    void this.#settled.then(this.#stopMetering);
  }

  get isClosed(): boolean {
    return this.#closed;
  }

  requireOpen(): void {
    if (this.#closed)
      throw new UserError("This session has ended. Use the session that replaced it, or start a new one.");
  }

  /** Stops any run, waits for earlier operations, and keeps new runs from starting until `work` is done. */
  async runExclusive<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    this.requireOpen();
    const earlier = [...this.#exclusive.values()];
    if (this.#run) {
      this.#parts.queues.hold();
      this.#run.abort();
      earlier.push(this.#settled);
    }
    const controller = new AbortController();
    const operation = Promise.allSettled(earlier).then(() => {
      if (controller.signal.aborted) throw new UserError("It was stopped before it began.");
      return work(controller.signal);
    });
    this.#exclusive.set(controller, operation);
    try {
      return await operation;
    } finally {
      this.#exclusive.delete(controller);
      this.#storePendingNotes();
      this.startQueued();
    }
  }

  async waitForIdle(): Promise<void> {
    do await Promise.allSettled([this.#settled, ...this.#exclusive.values()]);
    while (!this.isIdle);
  }

  async #perform(run: Run, opening: RunInput): Promise<void> {
    const { publish, announce } = this.#scope;
    const startedAt = performance.now();
    try {
      this.lastOutcome = await run.perform(opening);
    } catch (error) {
      this.lastOutcome = "error";
      announce({ type: "notice", notice: { type: "error", message: messageOf(error) } });
    }
    // Sent on after a failure, queued messages would each fail in turn.
    if (this.lastOutcome === "error") this.#parts.queues.hold();
    this.#run = undefined;
    this.#storePendingNotes();
    this.#scope.log.sync();
    const { reason, status = "error" } = run.patch;
    if (reason)
      announce({ type: "notice", notice: { type: status === "error" ? "error" : "warning", message: reason } });
    const result = this.#meter.finish(this.lastOutcome, run.patch, Math.round(performance.now() - startedAt));
    await publish({ type: "agent_settled", aborted: this.lastOutcome === "aborted", result });
    this.startQueued();
  }

  #storePendingNotes(): void {
    for (const message of this.#parts.queues.pendingNotes.splice(0)) this.#parts.recorder.note(message);
  }
}

function starterOf(message: QueuedMessage): RunTrigger {
  if (message.role === "custom") return { messageType: "custom", message };
  const images = typeof message.content === "string" ? [] : message.content.filter((block) => block.type === "image");
  return { messageType: "user", prompt: textOf(message.content), images: images.length > 0 ? images : undefined };
}
