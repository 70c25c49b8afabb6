// Carries a run on with the next of `fallbackModels` when its own model cannot.

import { messageOf } from "../../../platform/errors.ts";
import { type ModelChoice, modelKey } from "../../../providers/model.ts";
import { isSameModel, type ModelSelection, withCurrentModel } from "../model-selection.ts";
import type { SessionScope } from "../scope.ts";
import type { ModelResponse } from "./loop.ts";

/** What to do about a failed answer. Resolves with whether to send the request again. */
export type Remedy = (signal: AbortSignal) => Promise<boolean>;

export class Fallback {
  /** The models that have failed since the last prompt; the first is the user's own choice. */
  private failed: ModelChoice[] = [];
  private standIn: ModelChoice | undefined;
  private awaitingVerdict = false;

  /** `patterns` take the place of the setting. */
  constructor(
    private readonly scope: SessionScope & { selection: ModelSelection },
    private readonly patterns?: readonly string[],
  ) {}

  remedyFor({ message, entryId, failure }: ModelResponse): Remedy | undefined {
    const { model, thinkingLevel } = this.scope.selection;
    // Another model is no answer to a refusal: that would be shopping for a yes.
    if (!model || !failure || failure.kind === "refusal" || failure.kind === "aborted") return undefined;
    const failed = [...this.failed, { model, thinkingLevel }];
    const next = this.candidates().find((choice) => !failed.some((other) => isSameModel(other.model, choice.model)));
    if (!next) return undefined;
    return async () => {
      this.failed = failed;
      this.standIn = next;
      this.awaitingVerdict = true;
      const route = { from: modelKey(model), to: modelKey(next.model) };
      const reason = message.errorMessage ?? failure.kind;
      this.scope.announce({ type: "model_fallback_start", ...route, reason, attempt: failed.length });
      this.scope.log.appendContextEdit(entryId, null);
      await this.scope.selection.switchTo(next, "fallback");
      return true;
    };
  }

  /** No error means that the stand-in answered. */
  finish(finalError?: string): void {
    const [first] = this.failed;
    if (!this.awaitingVerdict || !first || !this.standIn) return;
    this.awaitingVerdict = false;
    const route = { from: modelKey(first.model), to: modelKey(this.standIn.model) };
    this.scope.announce({ type: "model_fallback_end", success: finalError === undefined, ...route, finalError });
  }

  /** The user's own choice, while a stand-in has its place. */
  get displaced(): ModelChoice | undefined {
    return this.standIn && isSameModel(this.standIn.model, this.scope.selection.model) ? this.failed[0] : undefined;
  }

  /** Each prompt tries the user's own model first, unless they have since chosen another. */
  async restore(): Promise<void> {
    const own = this.displaced;
    this.failed = [];
    if (own) await this.scope.selection.switchTo(withCurrentModel(own, this.scope.models), "restore");
  }

  /** For the end of a session, which would otherwise be resumed on the stand-in. */
  recordDisplaced(): void {
    const own = this.displaced;
    if (!own) return;
    const { log } = this.scope;
    log.appendModelChange(own.model.provider, own.model.id);
    if (own.thinkingLevel) log.appendThinkingLevelChange(own.thinkingLevel);
  }

  private candidates(): ModelChoice[] {
    const { settings, models } = this.scope;
    return (this.patterns ?? settings.values.fallbackModels).flatMap((pattern) => {
      try {
        const choice = models.resolve(pattern);
        return models.hasConfiguredAuth(choice.model) ? [choice] : [];
      } catch (error) {
        this.scope.notify("warning", `fallbackModels: ${messageOf(error)}`);
        return [];
      }
    });
  }
}
