import type { Compat } from "./compat.ts";

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];

/** US dollars per million tokens. */
export interface Prices {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Model {
  id: string;
  name: string;
  /** The wire that it speaks, such as "anthropic-messages". */
  api: string;
  provider: string;
  baseUrl: string;
  reasoning: boolean;
  input: ("text" | "image")[];
  contextWindow: number;
  maxTokens: number;
  /** With `unknown`, the zeros stand for prices that nothing lists. */
  cost: Prices & { unknown?: true; tiers?: (Prices & { inputTokensAbove: number })[] };
  /** The wire value of each level; null removes the level. */
  thinkingLevelMap?: Partial<Record<ThinkingLevel, string | null>>;
  /** The shape in which `edit` is offered to this model. Both are always understood. */
  editFormat?: "hashline" | "replace" | "patch";
  /** Only on a model that a caller has made. Configured headers stay off it, since they may hold a credential. */
  headers?: Record<string, string>;
  samplingParams?: Record<string, unknown>;
  /** Laid over `samplingParams`. */
  samplingParamsByThinkingLevel?: Partial<Record<ThinkingLevel, Record<string, unknown>>>;
  compat?: Compat;
}

/** A model with the thinking level that the user named beside it, as in `sonnet:high`. */
export interface ModelChoice {
  model: Model;
  thinkingLevel?: ThinkingLevel;
}

export function modelKey({ provider, id }: Pick<Model, "provider" | "id">): string {
  return `${provider}/${id}`;
}

export function isThinkingLevel(value: string): value is ThinkingLevel {
  return THINKING_LEVELS.some((level) => level === value);
}

export function supportedThinkingLevels(model: Model): ThinkingLevel[] {
  if (!model.reasoning) return ["off"];
  return THINKING_LEVELS.filter((level) => {
    const mapped = model.thinkingLevelMap?.[level];
    return level === "xhigh" || level === "max" ? typeof mapped === "string" : mapped !== null;
  });
}

/** The nearest level that the model has, looking upward first. */
export function clampThinkingLevel(model: Model, level: ThinkingLevel): ThinkingLevel {
  const levels = supportedThinkingLevels(model);
  const rank = THINKING_LEVELS.indexOf(level);
  return levels.find((candidate) => THINKING_LEVELS.indexOf(candidate) >= rank) ?? levels.at(-1) ?? "off";
}
