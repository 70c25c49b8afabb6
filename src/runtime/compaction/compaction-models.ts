// Requests beside the conversation, for plans and summaries. They never change the session's own model.

import { sleep } from "../../platform/concurrency.ts";
import { messageOf } from "../../platform/errors.ts";
import { addUsage } from "../../providers/cost.ts";
import { emptyUsage, textOf, type Usage } from "../../providers/messages.ts";
import {
  clampThinkingLevel,
  type ModelChoice,
  modelKey,
  THINKING_LEVELS,
  type ThinkingLevel,
} from "../../providers/model.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import { retryDelay } from "../../providers/retry-delay.ts";
import type { Completion, ModelContext } from "../../providers/stream.ts";
import { estimateTextTokens } from "../../providers/tokens.ts";
import type { ModelSelection } from "../agent/model-selection.ts";
import type { SessionScope } from "../agent/scope.ts";
import type { RetrySource } from "./types.ts";
import type { ModelFailure } from "./verbatim/details.ts";

/** Counted from 1, with both ends included. */
export interface Range {
  first: number;
  last: number;
}

/** Work on a text that may be too long for one request. `shown` says which pieces a request holds. */
export interface ChunkedTask {
  instructions: string;
  prompt(text: string, shown: Range): string;
  /** Takes in a reply, and says whether it was usable. */
  accept(reply: string, truncated: boolean, shown: Range): boolean;
}

export type CompactionScope = SessionScope & { selection: ModelSelection };

/** As little as will do, since an extension may ask for a summary with no session. */
interface ModelAccess extends Pick<SessionScope, "settings" | "announce"> {
  models: Pick<ModelRuntime, "complete" | "resolve">;
  selection: Pick<ModelSelection, "model" | "thinkingLevel">;
  secrets?: SessionScope["secrets"];
}

type Candidate = Required<ModelChoice>;

// Shares of a model's window.
const CHUNK_SHARE = 0.5;
const OUTPUT_SHARE = 0.25;
const MAX_OUTPUT_TOKENS = 16_384;
const MAX_HALVINGS = 3;
const MAX_DETAIL_CHARS = 300;
/** A model that thinks harder than this may spend its whole output limit before it answers. */
const DEFAULT_THINKING_LIMIT: ThinkingLevel = "low";

/** The models of one compaction, each until it fails: `compactionModel`, the session's, then `fallbackModels`. */
export class CompactionModels {
  readonly failures: ModelFailure[] = [];
  /** The total over every request; undefined if none was made. */
  usage: Usage | undefined;
  lastUsed: { provider: string; id: string; thinkingLevel: ThinkingLevel } | undefined;

  /** `sessionWindow` is what the session's own model is really served with. */
  constructor(
    private readonly scope: ModelAccess,
    private readonly source: RetrySource,
    readonly signal: AbortSignal,
    private readonly sessionWindow: number,
  ) {}

  /** Shows the pieces to a model in order, as many at a time as fit. Resolves with whether it got to the end. */
  async workThrough(pieces: readonly string[], task: ChunkedTask): Promise<boolean> {
    let done = 0;
    for (const candidate of this.candidates()) {
      done = await this.workWith(candidate, pieces, done, task);
      if (done === pieces.length) return true;
    }
    return false;
  }

  describeFailures(): string {
    const causeOf = ({ category, detail }: ModelFailure): string =>
      category === "unusable" ? "its reply was not usable" : detail;
    return this.failures.map((failure) => `${failure.model}: ${causeOf(failure)}`).join("; ");
  }

  /** Returns the count of pieces that are done when the model finishes or fails. */
  private async workWith(
    candidate: Candidate,
    pieces: readonly string[],
    from: number,
    task: ChunkedTask,
  ): Promise<number> {
    const { model, thinkingLevel } = candidate;
    let done = from;
    let halvings = 0;
    while (done < pieces.length) {
      const room = (model.contextWindow * CHUNK_SHARE) / 2 ** halvings;
      const shown = { first: done + 1, last: chunkEnd(pieces, done, room) };
      const content = task.prompt(pieces.slice(done, shown.last).join("\n"), shown);
      const { message, failure } = await this.ask(candidate, {
        systemPrompt: task.instructions,
        messages: [{ role: "user", content, timestamp: Date.now() }],
      });
      if (failure?.kind === "overflow" && halvings++ < MAX_HALVINGS) continue;
      const reply = textOf(message.content);
      if (failure || !task.accept(reply, message.stopReason === "length", shown)) {
        this.fail(modelKey(model), failure?.kind ?? "unusable", message.errorMessage ?? reply);
        break;
      }
      this.lastUsed = { provider: model.provider, id: model.id, thinkingLevel };
      done = shown.last;
    }
    return done;
  }

  private async ask({ model, thinkingLevel }: Candidate, context: ModelContext): Promise<Completion> {
    const { scope, signal } = this;
    const { retry, httpIdleTimeoutMs, thinkingBudgets } = scope.settings.values;
    // An older session may hold secrets that were never masked.
    const masked = scope.secrets?.mask(context) ?? context;
    let attempt = 0;
    try {
      for (;;) {
        const completion = await scope.models.complete(model, masked, {
          signal,
          reasoning: thinkingLevel,
          thinkingBudgets,
          maxTokens: Math.floor(Math.min(model.maxTokens, MAX_OUTPUT_TOKENS, model.contextWindow * OUTPUT_SHARE)),
          idleTimeoutMs: httpIdleTimeoutMs,
          // Nothing here is sent twice, so it must neither pay for the cache nor disturb the session's.
          sessionId: crypto.randomUUID(),
          cacheRetention: "none",
        });
        signal.throwIfAborted();
        const { usage, errorMessage = "" } = completion.message;
        this.usage ??= emptyUsage();
        addUsage(this.usage, usage);
        const delayMs = completion.failure && retryDelay(retry, completion.failure, attempt + 1);
        if (delayMs === undefined) return completion;
        const scheduled = { attempt: ++attempt, maxAttempts: retry.maxRetries, delayMs, errorMessage };
        scope.announce({ type: "summarization_retry_scheduled", ...scheduled });
        await sleep(delayMs, signal);
        scope.announce({ type: "summarization_retry_attempt_start", ...this.source });
      }
    } finally {
      if (attempt > 0) scope.announce({ type: "summarization_retry_finished" });
    }
  }

  private *candidates(): Generator<Candidate> {
    const { compactionModel, fallbackModels } = this.scope.settings.values;
    const usual = lowerOf(this.scope.selection.thinkingLevel, DEFAULT_THINKING_LIMIT);
    const tried = new Set<string>();
    for (const pattern of [compactionModel, "auto", ...fallbackModels]) {
      const choice = this.resolve(pattern);
      if (!choice || tried.has(modelKey(choice.model))) continue;
      tried.add(modelKey(choice.model));
      yield { model: choice.model, thinkingLevel: clampThinkingLevel(choice.model, choice.thinkingLevel ?? usual) };
    }
  }

  private resolve(pattern: string): ModelChoice | undefined {
    if (pattern === "auto") {
      const { model } = this.scope.selection;
      return model && { model: { ...model, contextWindow: this.sessionWindow } };
    }
    try {
      return this.scope.models.resolve(pattern);
    } catch (error) {
      this.fail(pattern, "unknown-model", messageOf(error));
      return undefined;
    }
  }

  private fail(model: string, category: ModelFailure["category"], detail: string): void {
    this.failures.push({ model, category, detail: detail.slice(0, MAX_DETAIL_CHARS).toWellFormed() });
  }
}

function lowerOf(a: ThinkingLevel, b: ThinkingLevel): ThinkingLevel {
  return THINKING_LEVELS.indexOf(a) < THINKING_LEVELS.indexOf(b) ? a : b;
}

/** The end of the longest run of pieces from `start` that fits. It holds one piece at least. */
function chunkEnd(pieces: readonly string[], start: number, tokens: number): number {
  let end = start;
  for (let left = tokens; end < pieces.length; end++) {
    left -= estimateTextTokens(`${pieces[end]}\n`);
    if (left < 0) break;
  }
  return Math.max(end, start + 1);
}
