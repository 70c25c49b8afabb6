// The model that a session starts with: the one asked for, else the one that it last used, else the user's default.

import { isThinkingLevel, type Model, type ModelChoice, modelKey, type ThinkingLevel } from "../../providers/model.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { Settings } from "../config/settings.ts";
import type { SessionManager } from "../session/session-manager.ts";
import { type InitialSelection, isSameModel } from "./model-selection.ts";

export interface ModelPreferences {
  model?: Model;
  thinkingLevel?: ThinkingLevel;
  /** By default, the `enabledModels` setting. */
  scopedModels?: readonly ModelChoice[];
}

export interface InitialModel extends InitialSelection {
  /** Says so when a model that was expected cannot be used. */
  fallbackMessage?: string;
}

export function chooseInitialModel(
  preferences: ModelPreferences,
  models: ModelRuntime,
  settings: Settings,
  log: SessionManager,
): InitialModel {
  const scopedModels = preferences.scopedModels ?? models.resolveScope(settings.enabledModels ?? []).choices;
  const passedOver: string[] = [];
  const usable = (provider: string | undefined, id: string | undefined): Model | undefined => {
    if (provider === undefined && id === undefined) return undefined;
    const model = savedModel(models, provider, id);
    if (model && models.hasConfiguredAuth(model)) return model;
    passedOver.push([provider, id].filter(Boolean).join("/"));
    return undefined;
  };
  const userDefault = (): Model | undefined => {
    const saved = usable(settings.defaultProvider, settings.defaultModel);
    const isInScope = scopedModels.length === 0 || scopedModels.some(({ model }) => isSameModel(model, saved));
    return (isInScope ? saved : undefined) ?? scopedModels[0]?.model ?? models.defaultModel();
  };
  const last = log.context.model;
  const model = preferences.model ?? usable(last?.provider, last?.modelId) ?? userDefault();

  const storedLevel = last && isThinkingLevel(log.context.thinkingLevel) ? log.context.thinkingLevel : undefined;
  const thinkingLevel =
    preferences.thinkingLevel ??
    (model && last?.modelId === model.id ? storedLevel : undefined) ??
    scopedModels.find((choice) => isSameModel(choice.model, model))?.thinkingLevel ??
    (model && settings.modelThinkingLevels[modelKey(model)]) ??
    settings.defaultThinkingLevel;
  const fallbackMessage =
    model && passedOver.length > 0
      ? `${passedOver[0]} is unknown or has no credentials, so ${modelKey(model)} is used. Choose with --model or /model.`
      : undefined;
  return { model, thinkingLevel, scopedModels, fallbackMessage };
}

/** Settings that are written by hand may name only one of the two. */
function savedModel(models: ModelRuntime, provider: string | undefined, id: string | undefined): Model | undefined {
  if (id === undefined) return models.defaultModel(provider);
  if (provider !== undefined) return models.findOrAssume(provider, id);
  return models.getAvailable().find((model) => model.id === id || modelKey(model) === id);
}
