import { messageOf, UserError } from "../../platform/errors.ts";
import { type ModelChoice, modelKey, type ThinkingLevel } from "../../providers/model.ts";
import type { AgentSession } from "../agent/agent-session.ts";
import type { TaskOptions } from "./api.ts";

export interface ModelPlan extends ModelChoice {
  fallbackModels: string[];
}

/** The task's model, then its fallbacks, then the parent's, less those that cannot be used here. */
export function planModels(parent: AgentSession, options: TaskOptions, warnings: string[]): ModelPlan {
  const { model, fallbackModels = [], thinkingLevel } = options;
  const usable = (pattern: string): ModelChoice[] => {
    try {
      const choice = findModel(parent, pattern);
      if (parent.modelRuntime.hasConfiguredAuth(choice.model)) return [choice];
      warnings.push(`The model ${pattern} is passed over, since there are no credentials for it.`);
    } catch (error) {
      // With nothing named to fall back on, a misspelt name must not quietly become another model.
      if (fallbackModels.length === 0) throw error;
      warnings.push(`The model ${pattern} is passed over. ${messageOf(error)}`);
    }
    return [];
  };
  const own: ModelChoice[] = parent.model ? [{ model: parent.model }] : [];
  const candidates = [...(model ? usable(model) : own), ...fallbackModels.flatMap(usable), ...own];
  const [first, ...rest] = candidates.filter(
    (choice, index) => candidates.findIndex((other) => modelKey(other.model) === modelKey(choice.model)) === index,
  );
  if (!first) throw new UserError("There is no model to run the task with. Log in, or choose one with --model.");
  const levelOf = (choice: ModelChoice): ThinkingLevel | undefined =>
    choice.thinkingLevel ?? thinkingLevel ?? parent.thinkingLevel;
  return {
    model: first.model,
    thinkingLevel: levelOf(first),
    fallbackModels: rest.map((choice) => [modelKey(choice.model), levelOf(choice)].filter(Boolean).join(":")),
  };
}

function findModel({ modelRuntime, settingsManager }: AgentSession, pattern: string): ModelChoice {
  if (pattern !== "auto") return modelRuntime.resolve(pattern);
  const { defaultProvider, defaultModel } = settingsManager.values;
  if (defaultModel) return modelRuntime.resolve(defaultModel, defaultProvider);
  const model = modelRuntime.defaultModel();
  if (!model) throw new UserError('The model "auto" stands for the default model, and there is none. Log in first.');
  return { model };
}
