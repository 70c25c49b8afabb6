import { clampThinkingLevel, type Model, type ThinkingLevel } from "../model.ts";
import type { ModelContext, StreamOptions } from "../stream.ts";
import { estimateContextTokens } from "../tokens.ts";

const THINKING_BUDGETS = { minimal: 1_024, low: 2_048, medium: 8_192, high: 16_384, xhigh: 32_768, max: 65_536 };
/** What thinking must leave for the answer. */
const ANSWER_TOKENS = 1_024;
const WINDOW_MARGIN = 4_096;
/** Code has more tokens than our estimate says. */
const ESTIMATE_ALLOWANCE = 1.1;
/** However full the window looks, this much is asked for, and the server decides whether it fits. */
const LEAST_OUTPUT = 2_048;

interface Thinking {
  level: Exclude<ThinkingLevel, "off">;
  /** The level in the model's own words. */
  effort: string;
  budgetTokens: number;
}

export interface Limits {
  maxTokens: number;
  /** Undefined when thinking is off, or the model has none. */
  thinking: Thinking | undefined;
}

/** A caller's `maxTokens` is for the answer; thinking is added on top, as far as the model and its window allow. */
export function limitsFor(model: Model, context: ModelContext, options: StreamOptions): Limits {
  const level = clampThinkingLevel(model, options.reasoning ?? "off");
  const budget = level === "off" ? 0 : (options.thinkingBudgets?.[level] ?? THINKING_BUDGETS[level]);
  const room = model.contextWindow - Math.ceil(estimateContextTokens(context) * ESTIMATE_ALLOWANCE) - WINDOW_MARGIN;
  const wanted = options.maxTokens === undefined ? model.maxTokens : options.maxTokens + budget;
  const maxTokens = Math.min(wanted, model.maxTokens, Math.max(room, LEAST_OUTPUT));
  if (level === "off") return { maxTokens, thinking: undefined };
  const budgetTokens = Math.max(0, Math.min(budget, maxTokens - ANSWER_TOKENS));
  return { maxTokens, thinking: { level, effort: model.thinkingLevelMap?.[level] ?? level, budgetTokens } };
}
