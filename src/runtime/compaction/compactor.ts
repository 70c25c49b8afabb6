// Keeps one session's context inside its model's window: it decides when to prune and when to compact.

import { messageOf, UserError } from "../../platform/errors.ts";
import { Memo } from "../../platform/memo.ts";
import { modelKey } from "../../providers/model.ts";
import type { Completion } from "../../providers/stream.ts";
import type { ContextUsage } from "../extensions/api/context.ts";
import { PRUNE_MARKER } from "../session/entries.ts";
import type { CompactionScope } from "./compaction-models.ts";
import {
  type ContextSize,
  estimateContext,
  estimateSystem,
  type Limits,
  limitsFor,
  measureContext,
} from "./context-size.ts";
import { overflowKindOf } from "./overflow.ts";
import type { Preparation } from "./preparation.ts";
import { Pruner } from "./prune.ts";
import type { CompactionReason, CompactionResult } from "./types.ts";

/** Compactions never overlap, since each is part of a run or of an exclusive operation. */
export class Compactor {
  /** What servers have said of their windows, by model. */
  private readonly servedWindows = new Map<string, number>();
  private readonly measured = new Memo<ContextSize>();
  private readonly pruner = new Memo<Pruner>();
  private running: AbortController | undefined;
  private isRetrying = false;

  constructor(private readonly scope: CompactionScope) {}

  get isCompacting(): boolean {
    return this.running !== undefined;
  }

  contextUsage(): ContextUsage | undefined {
    const contextWindow = this.limits?.window;
    if (contextWindow === undefined) return undefined;
    const { tokens, counted } = this.size;
    const unknown = !counted && this.scope.log.context.messages.some(({ role }) => role === "compactionSummary");
    return unknown
      ? { tokens: null, estimatedTokens: tokens, contextWindow, percent: null }
      : { tokens, contextWindow, percent: (100 * tokens) / contextWindow };
  }

  async prepare(reason: CompactionReason, focus?: string): Promise<Preparation> {
    const { prepare } = await import("./preparation.ts");
    const { limits, size } = this;
    if (!limits) throw new UserError("Compaction needs a model. Choose one with /model.");
    return prepare(this.scope.log.context, { reason, focus, limits, tokensBefore: size.tokens }, this.scope.secrets);
  }

  /** Rejects if it fails or is cancelled. */
  async compact(focus?: string, signal?: AbortSignal): Promise<CompactionResult> {
    const result = await this.run("manual", signal, focus?.trim() || undefined);
    if (!result) throw new UserError("Compaction was cancelled.");
    return result;
  }

  /** Compacts if the context has outgrown its budget. A failure is reported as an event, and is not thrown. */
  async compactIfFull(signal: AbortSignal): Promise<void> {
    const { limits } = this;
    if (limits?.enabled && this.size.tokens > limits.budget) await this.run("threshold", signal);
  }

  /** Prunes and compacts as needed, then throws if the request is known not to fit. */
  async prepareRequest(signal: AbortSignal): Promise<void> {
    const { limits } = this;
    if (!limits?.enabled) return;
    if (limits.prune) this.prune(limits);
    if (this.size.tokens > limits.budget) await this.run("threshold", signal);
    const { context } = this.scope.log;
    if (signal.aborted || this.size.tokens <= limits.window || estimateContext(context) <= limits.window) return;
    const count = (tokens: number): string => tokens.toLocaleString("en-US");
    throw new UserError(
      `The context does not fit the model's window of ${count(limits.window)} tokens, and compaction cannot free enough: about ` +
        `${count(estimateContext(context))} tokens must stay, ${count(estimateSystem(context.system))} of them the system prompt and tools. ` +
        "Send a shorter message, load fewer context files or tools, or choose a model with a larger window.",
    );
  }

  /** To be shown every answer. True means that it failed for lack of room, and `recover` should follow; never twice in a row. */
  needsRecovery(completion: Completion): boolean {
    const { model } = this.scope.selection;
    const { failure } = completion;
    if (model && failure?.kind === "overflow" && failure.servedWindow)
      this.servedWindows.set(modelKey(model), failure.servedWindow);
    const { limits, isRetrying } = this;
    this.isRetrying = false;
    return !isRetrying && limits?.enabled === true && overflowKindOf(completion, limits) !== undefined;
  }

  /** Hides the failed answer, which is stored as `entryId`, and makes room. Resolves with whether to ask again. */
  async recover(completion: Completion, entryId: string, signal: AbortSignal): Promise<boolean> {
    const { limits } = this;
    const shortfall = limits && overflowKindOf(completion, limits);
    const crowded = limits && this.size.tokens > limits.budget / 2;
    this.scope.log.appendContextEdit(entryId, null);
    const compacted = (shortfall === "overflow" || crowded) && (await this.run("overflow", signal));
    this.isRetrying = !signal.aborted && (!!compacted || shortfall === "cut-short");
    return this.isRetrying;
  }

  /** Cancels the compaction in progress, which then writes nothing. */
  abort(): void {
    this.running?.abort();
  }

  private prune({ model }: Limits): void {
    const { context } = this.scope.log;
    // Without `read`, the model could not follow a pointer.
    if (!context.system.tools.some(({ name }) => name === "read")) return;
    const ids = this.pruner.get([context], () => new Pruner(context)).resultsToPrune(model, Date.now());
    if (ids.length > 0) this.scope.log.appendCustomEntry(PRUNE_MARKER, ids);
  }

  /** Resolves with undefined if it was cancelled, or was not worth starting. Only a manual one rejects. */
  private async run(
    reason: CompactionReason,
    outer?: AbortSignal,
    focus?: string,
  ): Promise<CompactionResult | undefined> {
    const { scope } = this;
    this.running = new AbortController();
    const signal = outer ? AbortSignal.any([outer, this.running.signal]) : this.running.signal;
    let result: CompactionResult | undefined;
    let errorMessage: string | undefined;
    try {
      const preparation = await this.prepare(reason, focus);
      if (reason === "threshold" && !preparation.worthwhile) return undefined;
      scope.announce({ type: "compaction_start", reason });
      result = await (await import("./run.ts")).runCompaction(scope, preparation, signal);
    } catch (error) {
      if (!signal.aborted) errorMessage = messageOf(error);
    } finally {
      // Before the event, so that a listener which sends a prompt finds the way clear.
      this.running = undefined;
    }
    const ending = {
      reason,
      aborted: !result && !errorMessage,
      willRetry: !!result && reason === "overflow",
      errorMessage,
    };
    scope.announce({ type: "compaction_end", result, ...ending });
    if (!result) await scope.host.emit({ type: "session_compact_failed", fromExtension: false, ...ending });
    if (errorMessage && reason === "manual") throw new UserError(errorMessage);
    return result;
  }

  private get limits(): Limits | undefined {
    const { model } = this.scope.selection;
    return model && limitsFor(model, this.servedWindows.get(modelKey(model)), this.scope.settings.values.compaction);
  }

  /** Remembered, since a footer asks on every frame. */
  private get size(): ContextSize {
    const { context } = this.scope.log;
    return this.measured.get([context, context.messages.length], () => measureContext(context));
  }
}
