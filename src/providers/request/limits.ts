import { clampThinkingLevel, type Model, type ThinkingLevel } from "../model.ts";
import type { StreamOptions } from "../stream.ts";

const THINKING_BUDGETS = { minimal: 1_024, low: 2_048, medium: 8_192, high: 16_384, xhigh: 32_768, max: 65_536 };
/** What thinking must leave for the answer. */
const ANSWER_TOKENS = 1_024;
const WINDOW_MARGIN = 4_096;
/** How many times our estimate the real count can be: code has more tokens than prose, and Chinese far more. */
const WORST_UNDERESTIMATE = 3;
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
export function limitsFor(model: Model, inputTokens: number, options: StreamOptions): Limits {
  const level = clampThinkingLevel(model, options.reasoning ?? "off");
  const budget = level === "off" ? 0 : (options.thinkingBudgets?.[level] ?? THINKING_BUDGETS[level]);
  const wanted = options.maxTokens === undefined ? model.maxTokens : options.maxTokens + budget;
  const maxTokens = Math.min(wanted, model.maxTokens, roomForOutput(model, inputTokens));
  if (level === "off") return { maxTokens, thinking: undefined };
  const budgetTokens = Math.max(0, Math.min(budget, maxTokens - ANSWER_TOKENS));
  return { maxTokens, thinking: { level, effort: model.thinkingLevelMap?.[level] ?? level, budgetTokens } };
}

/**
 * Servers refuse a request whose input and output limit together pass the window, and some models' limit is the whole
 * window. So room is kept for the estimate's error, though never more than half of what is left.
 */
function roomForOutput({ contextWindow }: Model, inputTokens: number): number {
  const left = contextWindow - inputTokens - WINDOW_MARGIN;
  const possibleError = inputTokens * (WORST_UNDERESTIMATE - 1);
  return Math.max(left - possibleError, Math.floor(left / 2), LEAST_OUTPUT);
}
