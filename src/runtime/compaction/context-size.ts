// How large the context is, and how large it may be.

import { inputTokensOf } from "../../providers/cost.ts";
import { type Model, modelKey } from "../../providers/model.ts";
import { estimateMessageTokens, estimatePromptTokens } from "../../providers/tokens.ts";
import type { Settings } from "../config/settings.ts";
import { type AgentMessage, toLlmMessage } from "../session/messages.ts";
import type { ProjectedContext } from "../session/projection.ts";
import { replaySystem, type SystemState, systemPromptOf } from "../session/system-state.ts";

export type Limits = Settings["compaction"] & {
  model: Model;
  window: number;
  /** The context may grow to this many tokens, which leaves room for an answer. */
  budget: number;
};

export interface ContextSize {
  tokens: number;
  /** A provider counted most of it. */
  counted: boolean;
}

const DEFAULT_RESERVE_TOKENS = 16_384;

/** `servedWindow` is what the model's server has said that it takes. */
export function limitsFor(model: Model, servedWindow: number | undefined, common: Settings["compaction"]): Limits {
  const settings = { ...common, ...common.modelOverrides[modelKey(model)] };
  const window = Math.min(model.contextWindow, servedWindow ?? model.contextWindow);
  return { ...settings, model, window, budget: budgetOf(window, settings.reserveTokens) };
}

/** The default reserve suits large windows. It would leave a small local model no room to work in. */
export function budgetOf(window: number, reserve: number): number {
  const outgrown = reserve >= window || (reserve === DEFAULT_RESERVE_TOKENS && reserve > window / 2);
  return window - (outgrown ? Math.floor(window / 4) : reserve);
}

/** The provider's last count that still holds, plus an estimate of what came after it. */
export function measureContext(context: ProjectedContext): ContextSize {
  const { messages, measuredFrom } = context;
  const at = messages.findLastIndex((message, index) => index < measuredFrom || countedTokens(message) > 0);
  const last = at >= measuredFrom ? messages[at] : undefined;
  if (!last) return { tokens: estimateContext(context), counted: false };
  const later = messages.slice(at + 1);
  return { tokens: countedTokens(last) + estimateSystem(replaySystem(later)) + estimateMessages(later), counted: true };
}

export function estimateContext({ system, messages }: ProjectedContext): number {
  return estimateSystem(system) + estimateMessages(messages);
}

/** What no compaction touches: the system prompt, the tools and pinned messages. */
export function estimateFixed({ system, items, pinned }: ProjectedContext): number {
  const kept = items.filter(({ entry }) => pinned.has(entry.id));
  return estimateSystem(system) + estimateMessages(kept.map(({ message }) => message));
}

export function estimateSystem(system: SystemState): number {
  return estimatePromptTokens(systemPromptOf(system), system.tools);
}

export function estimateMessage(message: AgentMessage): number {
  const sent = toLlmMessage(message);
  return sent ? estimateMessageTokens(sent) : 0;
}

export function estimateMessages(messages: readonly AgentMessage[]): number {
  return messages.reduce((total, message) => total + estimateMessage(message), 0);
}

/** The index from which the messages hold about `tokens`; -1 if all of them hold less. */
export function indexOfLastTokens(messages: readonly AgentMessage[], tokens: number): number {
  let total = 0;
  return messages.findLastIndex((message) => {
    total += estimateMessage(message);
    return total >= tokens;
  });
}

function countedTokens(message: AgentMessage): number {
  if (message.role !== "assistant" || message.stopReason === "error" || message.stopReason === "aborted") return 0;
  const input = inputTokensOf(message.usage);
  return input > 0 ? input + message.usage.output : 0;
}
