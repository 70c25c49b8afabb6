// The one retry layer: SDKs and wires never try twice.

import { sleep } from "../../../platform/concurrency.ts";
import { retryDelay } from "../../../providers/retry-delay.ts";
import type { SessionScope } from "../scope.ts";
import type { ModelResponse } from "./loop.ts";

/** What to do about a failed answer. Resolves with whether to send the request again. */
export type RecoveryAction = (signal: AbortSignal) => Promise<boolean>;

export class Retry {
  readonly #scope: SessionScope;
  #attempt = 0;
  #wait: AbortController | undefined;

  constructor(scope: SessionScope) {
    this.#scope = scope;
  }

  get isRetrying(): boolean {
    return this.#attempt > 0;
  }

  actionFor({ message, entryId, failure }: ModelResponse): RecoveryAction | undefined {
    const { settings, announce, log } = this.#scope;
    const policy = settings.values.retry;
    const delayMs = failure && retryDelay(policy, failure, this.#attempt + 1);
    if (delayMs === undefined) return undefined;
    return async (signal) => {
      this.#wait = new AbortController();
      const cancelled = AbortSignal.any([signal, this.#wait.signal]);
      const errorMessage = message.errorMessage ?? "";
      announce({
        type: "auto_retry_start",
        attempt: ++this.#attempt,
        maxAttempts: policy.maxRetries,
        delayMs,
        errorMessage,
      });
      log.appendContextEdit(entryId, null);
      await Promise.allSettled([sleep(delayMs, cancelled)]);
      if (cancelled.aborted) this.finish("The retry was cancelled.");
      return !cancelled.aborted;
    };
  }

  /** Gives up during the wait. */
  cancel(): void {
    this.#wait?.abort();
  }

  /** Ends a series of retries, if there is one. No error means that it worked. */
  finish(finalError?: string): void {
    const attempt = this.#attempt;
    if (attempt === 0) return;
    this.#attempt = 0;
    this.#scope.announce({ type: "auto_retry_end", success: finalError === undefined, attempt, finalError });
  }
}
