// Carries a run on with the next of `fallbackModels` when its own model cannot.

import { messageOf } from "../../../platform/errors.ts";
import { type ModelChoice, modelKey } from "../../../providers/model.ts";
import { isSameModel, type ModelSelection, withCurrentModel } from "../model-selection.ts";
import type { SessionScope } from "../scope.ts";
import type { ModelResponse } from "./loop.ts";
import type { RecoveryAction } from "./retry.ts";

export class Fallback {
  readonly #scope: SessionScope;
  readonly #selection: ModelSelection;
  readonly #patterns: readonly string[] | undefined;
  /** The models that have failed since the last prompt; the first is the user's own choice. */
  #failed: ModelChoice[] = [];
  #standIn: ModelChoice | undefined;
  #awaitingVerdict = false;

  /** `patterns` take the place of the setting. */
  constructor(scope: SessionScope, selection: ModelSelection, patterns?: readonly string[]) {
    this.#scope = scope;
    this.#selection = selection;
    this.#patterns = patterns;
  }

  actionFor({ message, entryId, failure }: ModelResponse): RecoveryAction | undefined {
    const { model, thinkingLevel } = this.#selection;
    // Another model is no answer to a refusal: that would be shopping for a yes.
    if (!model || !failure || failure.kind === "refusal" || failure.kind === "aborted") return undefined;
    const failed = [...this.#failed, { model, thinkingLevel }];
    const next = this.#candidates().find((choice) => !failed.some((other) => isSameModel(other.model, choice.model)));
    if (!next) return undefined;
    return async () => {
      this.#failed = failed;
      this.#standIn = next;
      this.#awaitingVerdict = true;
      this.#scope.announce({
        type: "model_fallback_start",
        from: modelKey(model),
        to: modelKey(next.model),
        reason: message.errorMessage ?? failure.kind,
        attempt: failed.length,
      });
      this.#scope.log.appendContextEdit(entryId, null);
      await this.#selection.switchTo(next, "fallback");
      return true;
    };
  }

  /** No error means that the stand-in answered. */
  finish(finalError?: string): void {
    const [first] = this.#failed;
    if (!this.#awaitingVerdict || !first || !this.#standIn) return;
    this.#awaitingVerdict = false;
    const route = { from: modelKey(first.model), to: modelKey(this.#standIn.model) };
    this.#scope.announce({ type: "model_fallback_end", success: finalError === undefined, ...route, finalError });
  }

  /** The user's own choice, while a stand-in has its place. */
  get displaced(): ModelChoice | undefined {
    return this.#standIn && isSameModel(this.#standIn.model, this.#selection.model) ? this.#failed[0] : undefined;
  }

  /** Each prompt tries the user's own model first, unless they have since chosen another. */
  async restore(): Promise<void> {
    const own = this.displaced;
    this.#failed = [];
    if (own) await this.#selection.switchTo(withCurrentModel(own, this.#scope.models), "restore");
  }

  /** For the end of a session, which would otherwise be resumed on the stand-in. */
  recordDisplaced(): void {
    const own = this.displaced;
    if (!own) return;
    const { log } = this.#scope;
    log.appendModelChange(own.model.provider, own.model.id);
    if (own.thinkingLevel) log.appendThinkingLevelChange(own.thinkingLevel);
  }

  #candidates(): ModelChoice[] {
    const { settings, models, announce } = this.#scope;
    return (this.#patterns ?? settings.values.fallbackModels).flatMap((pattern) => {
      try {
        const choice = models.resolve(pattern);
        return models.hasConfiguredAuth(choice.model) ? [choice] : [];
      } catch (error) {
        announce({ type: "notice", notice: { type: "warning", message: `fallbackModels: ${messageOf(error)}` } });
        return [];
      }
    });
  }
}
