// The remedies for a failed answer, in order: make room, tell the model, wait and retry, or change model.
// This is the one retry layer: SDKs and wires never try twice.

import { sleep } from "../../../platform/concurrency.ts";
import { textOf } from "../../../providers/messages.ts";
import { retryDelay } from "../../../providers/retry-delay.ts";
import type { Compactor } from "../../compaction/compactor.ts";
import type { SessionScope } from "../scope.ts";
import type { Fallback, Remedy } from "./fallback.ts";
import type { ModelResponse } from "./loop.ts";

const LONGEST_QUOTE = 2_000;
const EMPTY = "Your reply was empty. Go on with the task, or give your final answer if it is done.";
const UNPARSED =
  "Your last reply had a tool call written as text, so nothing ran. Make it again as a real tool call. You wrote:";

export class Recovery {
  /** Both count from the last good answer. */
  private reprompts = 0;
  private retries = 0;
  private wait: AbortController | undefined;

  constructor(private readonly parts: SessionScope & { compactor: Compactor; fallback: Fallback }) {}

  get isRetrying(): boolean {
    return this.retries > 0;
  }

  /** To be shown every answer, as soon as it is stored. */
  judge(answer: ModelResponse): Remedy | undefined {
    const { stopReason, errorMessage = "The request was stopped." } = answer.message;
    const error = stopReason === "error" || stopReason === "aborted" ? errorMessage : undefined;
    const remedy = this.makeRoom(answer) ?? this.reprompt(answer) ?? this.retry(answer);
    if (remedy) return remedy;
    this.endRetries(error);
    const change = this.parts.fallback.remedyFor(answer);
    if (!change) this.parts.fallback.finish(error);
    return change;
  }

  /** Gives up during the wait. */
  cancelRetry(): void {
    this.wait?.abort();
  }

  /** Closes whatever is still open when a run ends without a good answer. */
  abandon(): void {
    const reason = "The run ended first.";
    this.reprompts = 0;
    this.endRetries(reason);
    this.parts.fallback.finish(reason);
  }

  private makeRoom(answer: ModelResponse): Remedy | undefined {
    const { compactor, fallback } = this.parts;
    if (!compactor.needsRecovery(answer)) return undefined;
    return async (signal) => {
      if (await compactor.recover(answer, answer.entryId, signal)) return true;
      // With nothing to compact, the request is still smaller by the images that it now leaves out.
      if (answer.failure?.kind === "overflow" && answer.failure.refused) return !signal.aborted;
      return !signal.aborted && ((await fallback.remedyFor(answer)?.(signal)) ?? false);
    };
  }

  /** For an answer that the same request would only repeat. The model is told what was wrong, and asked again. */
  private reprompt({ message, failure }: ModelResponse): Remedy | undefined {
    const tell =
      (content: string): Remedy =>
      async () => {
        this.reprompts++;
        this.parts.log.appendCustomMessageEntry("atomic.reprompt", content, false);
        return true;
      };
    if (failure?.kind === "unparsed-call" && this.reprompts < 2)
      return tell(`${UNPARSED}\n\n${failure.text.slice(0, LONGEST_QUOTE)}`);
    if (message.stopReason === "stop" && !textOf(message.content).trim()) {
      if (this.reprompts === 0) return tell(EMPTY);
      this.parts.notify("warning", `${message.model} ended its turn without a reply.`);
    }
    if (!failure) this.reprompts = 0;
    return undefined;
  }

  private retry({ message: { errorMessage = "" }, entryId, failure }: ModelResponse): Remedy | undefined {
    const policy = this.parts.settings.values.retry;
    const delayMs = failure && retryDelay(policy, failure, this.retries + 1);
    if (delayMs === undefined) return undefined;
    return async (signal) => {
      this.wait = new AbortController();
      const cancelled = AbortSignal.any([signal, this.wait.signal]);
      const attempt = ++this.retries;
      this.parts.announce({ type: "auto_retry_start", attempt, maxAttempts: policy.maxRetries, delayMs, errorMessage });
      this.parts.log.appendContextEdit(entryId, null);
      await Promise.allSettled([sleep(delayMs, cancelled)]);
      if (cancelled.aborted) this.endRetries("The retry was cancelled.");
      return !cancelled.aborted;
    };
  }

  /** Ends a series of retries, if there is one. No error means that it worked. */
  private endRetries(finalError: string | undefined): void {
    const attempt = this.retries;
    this.retries = 0;
    if (attempt > 0)
      this.parts.announce({ type: "auto_retry_end", success: finalError === undefined, attempt, finalError });
  }
}
