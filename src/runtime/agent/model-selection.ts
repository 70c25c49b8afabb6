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
import type { ModelRuntime } from "../../providers/model-runtime.ts";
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
  private current: Model | undefined;
  /** The catalogue's entry for the model when it was last looked at. A program may have chosen an altered copy. */
  private listed: Model | undefined;
  /** Kept apart from the level in force, so that passing through a model that cannot think does not lose it. */
  private wantedLevel: ThinkingLevel;

  constructor(
    private readonly scope: SessionScope,
    { model, thinkingLevel, scopedModels }: InitialSelection,
  ) {
    this.current = model;
    this.listed = model && this.lookUp(model);
    this.wantedLevel = thinkingLevel;
    this.scopedModels = scopedModels;
  }

  /** It follows the catalogue, where an extension, a reload or a refresh may give it a new address or new limits. */
  get model(): Model | undefined {
    const listed = this.current && this.lookUp(this.current);
    if (listed && !Bun.deepEquals(listed, this.listed)) {
      this.current = listed;
      this.listed = listed;
    }
    return this.current;
  }

  get thinkingLevel(): ThinkingLevel {
    const { model } = this;
    return model ? clampThinkingLevel(model, this.wantedLevel) : "off";
  }

  /** With the level that was asked for, even if this model cannot give it. */
  get choice(): ModelChoice | undefined {
    const { model } = this;
    return model && { model, thinkingLevel: this.wantedLevel };
  }

  get thinkingLevels(): ThinkingLevel[] {
    const { model } = this;
    return model ? supportedThinkingLevels(model) : ["off"];
  }

  /** The model, if a request to it could succeed. */
  requireModel(): Model {
    const { model } = this;
    if (!model) throw new UserError(NO_CREDENTIALS_HELP);
    this.requireCredentials(model);
    return model;
  }

  async setModel(model: Model, { persist }: ChangeOptions = {}): Promise<void> {
    this.requireCredentials(model);
    await this.switchTo({ model }, "set");
    if (persist) await this.scope.settings.save({ defaultProvider: model.provider, defaultModel: model.id });
  }

  async cycleModel(direction: "forward" | "backward" = "forward"): Promise<CycleResult | undefined> {
    const { models } = this.scope;
    const isScoped = this.scopedModels.length > 0;
    const choices = isScoped
      ? this.scopedModels.filter(({ model }) => models.hasConfiguredAuth(model))
      : models.getAvailable().map((model) => ({ model }));
    const at = choices.findIndex(({ model }) => isSameModel(model, this.current));
    const next = direction === "forward" ? choices[(at + 1) % choices.length] : choices.at(Math.max(at, 0) - 1);
    if (!next || isSameModel(next.model, this.current)) return undefined;
    const choice = withCurrentModel(next, models);
    await this.switchTo(choice, "cycle");
    return { model: choice.model, thinkingLevel: this.thinkingLevel, isScoped };
  }

  async switchTo({ model, thinkingLevel }: ModelChoice, source: ModelSource): Promise<void> {
    const { model: previousModel, thinkingLevel: previousLevel } = this;
    this.current = model;
    this.listed = this.lookUp(model);
    this.wantedLevel =
      thinkingLevel ?? this.scope.settings.values.modelThinkingLevels[modelKey(model)] ?? this.wantedLevel;
    this.recordChange(previousLevel);
    if (isSameModel(model, previousModel)) return;
    await this.scope.publish({ type: "model_select", model, previousModel, source });
  }

  /** The level is in force at once; the promise is that of saving it. */
  async setThinkingLevel(level: ThinkingLevel, { persist }: ChangeOptions = {}): Promise<void> {
    const previousLevel = this.thinkingLevel;
    this.wantedLevel = level;
    this.recordChange(previousLevel);
    if (persist) await this.scope.settings.save({ defaultThinkingLevel: level });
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
    const { log } = this.scope;
    if (!this.current) return;
    const { provider, id } = this.current;
    const isFresh = log.getLeafId() === null;
    const { model, thinkingLevel } = log.context;
    if (model?.provider !== provider || model.modelId !== id) log.appendModelChange(provider, id);
    if (isFresh || thinkingLevel !== this.thinkingLevel) log.appendThinkingLevelChange(this.thinkingLevel);
  }

  private lookUp({ provider, id }: Model): Model | undefined {
    return this.scope.models.findOrAssume(provider, id);
  }

  private recordChange(previousLevel: ThinkingLevel): void {
    this.record();
    const level = this.thinkingLevel;
    if (level !== previousLevel) void this.scope.publish({ type: "thinking_level_select", level, previousLevel });
  }

  private requireCredentials(model: Model): void {
    if (this.scope.models.hasConfiguredAuth(model)) return;
    throw new UserError(
      `There are no credentials for ${model.provider}, which ${model.id} needs. Set its key, or use /login in the terminal interface.`,
    );
  }
}

export function isSameModel(model: Model, other: Model | undefined): boolean {
  return model.provider === other?.provider && model.id === other.id;
}

/** A choice that was made earlier, with the model as the catalogue has it now. */
export function withCurrentModel(choice: ModelChoice, models: ModelRuntime): ModelChoice {
  return { ...choice, model: models.findOrAssume(choice.model.provider, choice.model.id) ?? choice.model };
}
