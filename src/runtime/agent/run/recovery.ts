// Chooses between the remedies for a failed answer: make room, tell the model, wait and retry, or change model.

import type { Compactor } from "../../compaction/compactor.ts";
import type { Fallback } from "./fallback.ts";
import type { ModelResponse } from "./loop.ts";
import type { Reprompt } from "./reprompt.ts";
import type { RecoveryAction, Retry } from "./retry.ts";

export class Recovery {
  readonly retry: Retry;
  readonly fallback: Fallback;
  readonly #compactor: Compactor;
  readonly #reprompt: Reprompt;

  constructor(compactor: Compactor, reprompt: Reprompt, retry: Retry, fallback: Fallback) {
    this.#compactor = compactor;
    this.#reprompt = reprompt;
    this.retry = retry;
    this.fallback = fallback;
  }

  /** To be shown every answer, as soon as it is stored. */
  judge(answer: ModelResponse): RecoveryAction | undefined {
    const { stopReason, errorMessage = "The request was stopped." } = answer.message;
    const error = stopReason === "error" || stopReason === "aborted" ? errorMessage : undefined;
    const action = this.#makeRoom(answer) ?? this.#reprompt.actionFor(answer) ?? this.retry.actionFor(answer);
    if (action) return action;
    this.retry.finish(error);
    const change = this.fallback.actionFor(answer);
    if (!change) this.fallback.finish(error);
    return change;
  }

  /** Closes whatever is still open when a run ends without a good answer. */
  abandon(): void {
    const reason = "The run ended first.";
    this.#reprompt.reset();
    this.retry.finish(reason);
    this.fallback.finish(reason);
  }

  #makeRoom(answer: ModelResponse): RecoveryAction | undefined {
    if (!this.#compactor.needsRecovery(answer)) return undefined;
    return async (signal) => {
      if (await this.#compactor.recover(answer, answer.entryId, signal)) return true;
      // With nothing to compact, the request is still smaller by the images that it now leaves out.
      if (answer.failure?.kind === "overflow" && answer.failure.refused) return !signal.aborted;
      return !signal.aborted && ((await this.fallback.actionFor(answer)?.(signal)) ?? false);
    };
  }
}
