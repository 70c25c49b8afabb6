// The model that a session talks to, and how hard it thinks.

import { UserError } from "../../platform/errors.ts";
import {
  clampThinkingLevel,
  type Model,
  type ModelChoice,
  modelKey,
  supportedThinkingLevels,
  type ThinkingLevel,
} from "../../providers/model.ts";
import type { ModelSource } from "./events.ts";
import type { SessionScope } from "./scope.ts";

export const NO_CREDENTIALS_HELP = [
  "No model is ready: atomic has found no credentials.",
  "Set a key, as in `export ANTHROPIC_API_KEY=...`, or use /login in the `atomic` terminal interface.",
  "A local Ollama, LM Studio or llama.cpp server needs no key: start it, and choose it with /model.",
].join("\n");

export interface InitialSelection {
  model?: Model;
  thinkingLevel: ThinkingLevel;
  scopedModels: readonly ModelChoice[];
}

export interface ChangeOptions {
  /** Also makes it the default of later sessions. */
  persist?: boolean;
}

export interface CycleResult {
  model: Model;
  thinkingLevel: ThinkingLevel;
  isScoped: boolean;
}

export class ModelSelection {
  /** The models to cycle through; empty means all that have credentials. */
  scopedModels: readonly ModelChoice[];
  readonly #scope: SessionScope;
  #model: Model | undefined;
  /** Kept apart from the level in force, so that passing through a model that cannot think does not lose it. */
  #wantedLevel: ThinkingLevel;

  constructor(scope: SessionScope, { model, thinkingLevel, scopedModels }: InitialSelection) {
    this.#scope = scope;
    this.#model = model;
    this.#wantedLevel = thinkingLevel;
    this.scopedModels = scopedModels;
  }

  get model(): Model | undefined {
    return this.#model;
  }

  get thinkingLevel(): ThinkingLevel {
    return this.#model ? clampThinkingLevel(this.#model, this.#wantedLevel) : "off";
  }

  get thinkingLevels(): ThinkingLevel[] {
    return this.#model ? supportedThinkingLevels(this.#model) : ["off"];
  }

  /** The model, if a request to it could succeed. */
  requireModel(): Model {
    if (!this.#model) throw new UserError(NO_CREDENTIALS_HELP);
    this.#requireCredentials(this.#model);
    return this.#model;
  }

  async setModel(model: Model, { persist }: ChangeOptions = {}): Promise<void> {
    this.#requireCredentials(model);
    await this.switchTo({ model }, "set");
    if (persist) await this.#scope.settings.save({ defaultProvider: model.provider, defaultModel: model.id });
  }

  async cycleModel(direction: "forward" | "backward" = "forward"): Promise<CycleResult | undefined> {
    const { models } = this.#scope;
    const isScoped = this.scopedModels.length > 0;
    const choices = isScoped
      ? this.scopedModels.filter(({ model }) => models.hasConfiguredAuth(model))
      : models.getAvailable().map((model) => ({ model }));
    const at = choices.findIndex(({ model }) => isSameModel(model, this.#model));
    const next = direction === "forward" ? choices[(at + 1) % choices.length] : choices.at(Math.max(at, 0) - 1);
    if (!next || isSameModel(next.model, this.#model)) return undefined;
    await this.switchTo(next, "cycle");
    return { model: next.model, thinkingLevel: this.thinkingLevel, isScoped };
  }

  async switchTo({ model, thinkingLevel }: ModelChoice, source: ModelSource): Promise<void> {
    const [previousModel, previousLevel] = [this.#model, this.thinkingLevel];
    this.#model = model;
    this.#wantedLevel =
      thinkingLevel ?? this.#scope.settings.values.modelThinkingLevels[modelKey(model)] ?? this.#wantedLevel;
    this.record();
    this.#announceLevel(previousLevel);
    if (isSameModel(model, previousModel)) return;
    this.#scope.announce({ type: "model_changed", model, previousModel, source });
    await this.#scope.host.emit({ type: "model_select", model, previousModel, source });
  }

  /** The level is in force at once; the promise is that of saving it. */
  async setThinkingLevel(level: ThinkingLevel, { persist }: ChangeOptions = {}): Promise<void> {
    const previousLevel = this.thinkingLevel;
    this.#wantedLevel = level;
    this.record();
    this.#announceLevel(previousLevel);
    if (persist) await this.#scope.settings.save({ defaultThinkingLevel: level });
  }

  cycleThinkingLevel(): ThinkingLevel | undefined {
    const levels = this.thinkingLevels;
    const next = levels[(levels.indexOf(this.thinkingLevel) + 1) % levels.length];
    if (next === undefined || levels.length < 2) return undefined;
    void this.setThinkingLevel(next);
    return next;
  }

  /** Notes the choices on the current branch, if it has others. */
  record(): void {
    const { log } = this.#scope;
    if (!this.#model) return;
    const { provider, id } = this.#model;
    const isFresh = log.getLeafId() === null;
    const { model, thinkingLevel } = log.context;
    if (model?.provider !== provider || model.modelId !== id) log.appendModelChange(provider, id);
    if (isFresh || thinkingLevel !== this.thinkingLevel) log.appendThinkingLevelChange(this.thinkingLevel);
  }

  #announceLevel(previousLevel: ThinkingLevel): void {
    const level = this.thinkingLevel;
    if (level === previousLevel) return;
    this.#scope.announce({ type: "thinking_level_changed", level });
    void this.#scope.host.emit({ type: "thinking_level_select", level, previousLevel });
  }

  #requireCredentials(model: Model): void {
    if (this.#scope.models.hasConfiguredAuth(model)) return;
    throw new UserError(
      `There are no credentials for ${model.provider}. Set its key, or use /login in the terminal interface.`,
    );
  }
}

export function isSameModel(model: Model, other: Model | undefined): boolean {
  return model.provider === other?.provider && model.id === other.id;
}
