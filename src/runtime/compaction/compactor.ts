import { messageOf, UserError } from "../../platform/errors.ts";
import { Memo } from "../../platform/memo.ts";
import { type Model, modelKey } from "../../providers/model.ts";
import type { Completion } from "../../providers/stream.ts";
import { estimateTextTokens } from "../../providers/tokens.ts";
import type { ContextUsage } from "../extensions/api/context.ts";
import type { CompactionPreview } from "../extensions/api/context-editor.ts";
import { PRUNE_MARKER } from "../session/entries.ts";
import type { ProjectedContext } from "../session/projection.ts";
import {
  type ContextSize,
  estimateContext,
  estimatePinned,
  estimateSystem,
  type Limits,
  limitsFor,
  measureContext,
} from "./context-size.ts";
import { type OverflowKind, overflowKindOf } from "./overflow.ts";
import type { CompactionPorts, CompactionReason, CompactionResult } from "./ports.ts";
import type { CompactionRequest } from "./preparation.ts";
import { Pruner } from "./prune.ts";

/** No compaction can make the next request fit. */
class ContextTooLargeError extends UserError {
  override readonly name = "ContextTooLargeError";

  constructor(context: ProjectedContext, window: number) {
    const count = (tokens: number): string => tokens.toLocaleString("en-US");
    super(
      `The context does not fit the model's window of ${count(window)} tokens, and compaction cannot free enough: about ` +
        `${count(estimateContext(context))} tokens must stay, ${count(estimateSystem(context.system))} of them the system prompt and tools. ` +
        "Send a shorter message, load fewer context files or tools, or choose a model with a larger window.",
    );
  }
}

interface Ending {
  result?: CompactionResult;
  aborted: boolean;
  errorMessage?: string;
}

interface Run {
  controller: AbortController;
  outcome: Promise<CompactionResult | undefined>;
}

/**
 * Keeps one session's context inside its model's window. It decides when to compact, and runs one
 * compaction at a time.
 */
export class Compactor {
  readonly #ports: CompactionPorts;
  /** What servers have said of their windows, by model. */
  readonly #servedWindows = new Map<string, number>();
  readonly #measured = new Memo<ContextSize>();
  readonly #pruner = new Memo<Pruner>();
  #run: Run | undefined;
  #retrying = false;

  constructor(ports: CompactionPorts) {
    this.#ports = ports;
  }

  get isCompacting(): boolean {
    return this.#run !== undefined;
  }

  contextUsage(): ContextUsage | undefined {
    const model = this.#ports.model();
    if (!model) return undefined;
    const contextWindow = this.#windowOf(model);
    const { tokens, counted } = this.#size();
    const unknown = !counted && this.#ports.session.context.messages.some(({ role }) => role === "compactionSummary");
    return unknown
      ? { tokens: null, estimatedTokens: tokens, contextWindow, percent: null }
      : { tokens, contextWindow, percent: (100 * tokens) / contextWindow };
  }

  async preview(): Promise<CompactionPreview | undefined> {
    const [{ prepare }, { compactVerbatim }] = await Promise.all([
      import("./preparation.ts"),
      import("./verbatim/strategy.ts"),
    ]);
    const { context } = this.#ports.session;
    const tokensBefore = this.#size().tokens;
    const request = {
      reason: "manual",
      signal: new AbortController().signal,
      limits: this.#limits(),
      tokensBefore,
    } as const;
    const preparation = prepare(context, request);
    if (!preparation.possible) return undefined;
    const { summary: text } = await compactVerbatim(preparation);
    const left =
      estimateSystem(context.system) + estimatePinned(context) + estimateTextTokens(text) + preparation.tail.tokens;
    return { tokensBefore, tokensAfter: Math.round((tokensBefore * left) / estimateContext(context)), text };
  }

  /** Compacts on request, once any other run has ended. Rejects if it fails or is cancelled. */
  async compact(focus?: string): Promise<CompactionResult> {
    while (this.#run) await this.#runEnded();
    const result = await this.#start({ reason: "manual", focus: focus?.trim() || undefined });
    if (!result) throw new UserError("Compaction was cancelled.");
    return result;
  }

  /** Compacts if the context has outgrown its budget. A failure is reported as an event, and is not thrown. */
  async compactIfFull(signal?: AbortSignal): Promise<void> {
    while (this.#run) await this.#runEnded();
    const limits = this.#automaticLimits();
    if (limits && this.#size().tokens > limits.budget) await this.#automatic({ reason: "threshold" }, signal);
  }

  /** Prunes and compacts as needed, then throws ContextTooLargeError if the request is known not to fit. */
  async prepareRequest(signal: AbortSignal): Promise<void> {
    this.#prune();
    await this.compactIfFull(signal);
    const limits = this.#automaticLimits();
    if (!limits || signal.aborted || this.#size().tokens <= limits.window) return;
    const { context } = this.#ports.session;
    if (estimateContext(context) > limits.window) throw new ContextTooLargeError(context, limits.window);
  }

  /**
   * To be shown every answer. True means that it failed for lack of room, and that `recover` should
   * follow; never twice in a row.
   */
  needsRecovery(completion: Completion): boolean {
    const model = this.#ports.model();
    const { failure } = completion;
    if (model && failure?.kind === "overflow" && failure.servedWindow)
      this.#servedWindows.set(modelKey(model), failure.servedWindow);
    const wasRetry = this.#retrying;
    this.#retrying = false;
    return !wasRetry && this.#overflowKindOf(completion) !== undefined;
  }

  /**
   * Hides the failed answer, which is stored as `entryId`, and makes room. Resolves with whether to send
   * the request again.
   */
  async recover(completion: Completion, entryId: string, signal: AbortSignal): Promise<boolean> {
    const shortfall = this.#overflowKindOf(completion);
    const crowded = this.#size().tokens > this.#limits().budget / 2;
    this.#ports.session.appendContextEdit(entryId, null);
    const compacted = (shortfall === "overflow" || crowded) && (await this.#automatic({ reason: "overflow" }, signal));
    this.#retrying = !signal.aborted && (compacted || shortfall === "cut-short");
    return this.#retrying;
  }

  /** Cancels the compaction in progress, which then writes nothing. */
  abort(): void {
    this.#run?.controller.abort();
  }

  #prune(): void {
    const { session } = this.#ports;
    const model = this.#ports.model();
    // Without `read`, the model could not follow a pointer.
    const canRead = session.context.system.tools.some(({ name }) => name === "read");
    if (!model || !canRead || this.#run || !this.#automaticLimits()?.prune) return;
    const { context } = session;
    const ids = this.#pruner.get([context], () => new Pruner(context)).resultsToPrune(model, Date.now());
    if (ids.length > 0) session.appendCustomEntry(PRUNE_MARKER, ids);
  }

  async #runEnded(): Promise<void> {
    await Promise.allSettled([this.#run?.outcome]);
  }

  async #automatic(cause: Pick<CompactionRequest, "reason">, signal: AbortSignal | undefined): Promise<boolean> {
    while (this.#run) await this.#runEnded();
    const [outcome] = await Promise.allSettled([this.#start(cause, signal)]);
    return outcome.status === "fulfilled" && outcome.value !== undefined;
  }

  #start(cause: Pick<CompactionRequest, "reason" | "focus">, outer?: AbortSignal): Run["outcome"] {
    const controller = new AbortController();
    const signal = outer ? AbortSignal.any([outer, controller.signal]) : controller.signal;
    const request = { ...cause, signal, limits: this.#limits(), tokensBefore: this.#size().tokens };
    const outcome = this.#perform(request);
    this.#run = { controller, outcome };
    return outcome;
  }

  /** Resolves with undefined if it was cancelled, or was not worth starting. */
  async #perform(request: CompactionRequest): Run["outcome"] {
    const { reason, signal } = request;
    const ports = this.#ports;
    let ending: Ending | undefined;
    try {
      const [{ prepare }, { runCompaction }] = await Promise.all([import("./preparation.ts"), import("./run.ts")]);
      const preparation = prepare(ports.session.context, request);
      if (reason === "threshold" && !preparation.worthwhile) return undefined;
      ports.emit({ type: "compaction_start", reason });
      const result = await runCompaction(ports, preparation);
      ending = { result, aborted: !result };
      return result;
    } catch (error) {
      ending = signal.aborted ? { aborted: true } : { aborted: false, errorMessage: messageOf(error) };
      if (signal.aborted) return undefined;
      throw error;
    } finally {
      // Before the event, so that a listener which sends a prompt finds the way clear.
      this.#run = undefined;
      if (ending) await this.#announceEnd(reason, ending);
    }
  }

  async #announceEnd(reason: CompactionReason, ending: Ending): Promise<void> {
    const { result, ...failure } = ending;
    const willRetry = reason === "overflow" && result !== undefined;
    this.#ports.emit({ type: "compaction_end", reason, ...ending, willRetry });
    if (result) return;
    await this.#ports
      .hooks()
      .emit({ type: "session_compact_failed", reason, willRetry, fromExtension: false, ...failure });
  }

  #overflowKindOf(completion: Completion): OverflowKind | undefined {
    const model = this.#ports.model();
    const limits = this.#automaticLimits();
    return model && limits && overflowKindOf(completion, limits.window, model.maxTokens);
  }

  #automaticLimits(): Limits | undefined {
    return this.#ports.settings().compaction.enabled && this.#ports.model() ? this.#limits() : undefined;
  }

  #limits(): Limits {
    const model = this.#ports.model();
    if (!model) throw new UserError("Compaction needs a model. Choose one with /model.");
    return limitsFor(model, this.#windowOf(model), this.#ports.settings().compaction);
  }

  #windowOf(model: Model): number {
    return Math.min(model.contextWindow, this.#servedWindows.get(modelKey(model)) ?? Number.POSITIVE_INFINITY);
  }

  /** Remembered, since a footer asks on every frame. */
  #size(): ContextSize {
    const { context } = this.#ports.session;
    return this.#measured.get([context, context.messages.length], () => measureContext(context));
  }
}
