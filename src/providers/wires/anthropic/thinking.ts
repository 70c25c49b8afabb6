// How a model is asked to think through the Messages API, and Claude on Bedrock.

import type { BetaThinkingConfigParam } from "@anthropic-ai/sdk/resources/beta/messages";
import { claudeAlwaysThinks, claudeVersion, isClaude } from "../../generations.ts";
import type { Message } from "../../messages.ts";
import type { WireRequest } from "../wire.ts";

const LEAST_BUDGET = 1_024;
/** The first version to think by effort, and the first to take no temperature. */
const ADAPTIVE_FROM = 4.6;
const NO_TEMPERATURE_FROM = 4.7;
/** From here on thinking is bound to the history before it, so that every request after a compaction could fail. */
const BOUND_FROM = 5.1;
/** Anthropic takes the field that prevents this for older models too. Other hosts reject it there. */
const BINDING_FIELD_AT_ANTHROPIC_FROM = 4.7;

export interface ClaudeThinking {
  fields: { thinking?: BetaThinkingConfigParam; output_config?: { effort: string } };
  betas: string[];
  /** Undefined where the model would reject one. */
  temperature?: number;
  /** The history, less any thinking that would be rejected. */
  messages: readonly Message[];
}

export function claudeThinking(request: WireRequest): ClaudeThinking {
  const { model, compat, thinking, messages } = request;
  // An ARN or a deployment's name does not say what is behind it, but the model's name may.
  const id = claudeVersion(model.id) ? model.id : `${model.id} ${model.name.replaceAll(" ", "-")}`;
  const version = claudeVersion(id) ?? 0;
  const mustThink = model.reasoning && claudeAlwaysThinks(id);
  // Opus 4.5 has levels of effort too, but thinks by budget.
  const isOlder = version > 0 && version < ADAPTIVE_FROM;
  const byLevel = compat.thinkingConfig
    ? compat.thinkingConfig === "level" && !isOlder
    : mustThink || version >= ADAPTIVE_FROM;
  const isAdaptive = compat.forceAdaptiveThinking ?? byLevel;

  if (isAdaptive && (thinking || mustThink)) return adaptive(request, id, version);
  if (thinking && thinking.budgetTokens >= LEAST_BUDGET) {
    const enabled = { type: "enabled", budget_tokens: thinking.budgetTokens } as const;
    const fields = { thinking: enabled, output_config: byLevel && !isClaude(id) ? effortOf(request) : undefined };
    return { fields, betas: ["interleaved-thinking-2025-05-14"], messages };
  }
  return {
    fields: model.reasoning ? { thinking: { type: "disabled" } } : {},
    betas: [],
    temperature: version >= NO_TEMPERATURE_FROM ? undefined : request.temperature,
    // Only a request that thinks can ask for stale thinking to be dropped.
    messages: model.reasoning && version >= BOUND_FROM ? messages.map(withoutThinking) : messages,
  };
}

function effortOf({ compat, thinking }: WireRequest): ClaudeThinking["fields"]["output_config"] {
  if (compat.supportsReasoningEffort === false) return undefined;
  return { effort: !thinking || thinking.effort === "minimal" ? "low" : thinking.effort };
}

function adaptive(request: WireRequest, id: string, version: number): ClaudeThinking {
  const { model, compat, messages } = request;
  const output_config = effortOf(request);
  // Only Claude hides its thinking unless asked.
  const display = isClaude(id) || compat.forceAdaptiveThinking ? "summarized" : undefined;
  const plain = { type: "adaptive", display } as const;
  if (version < (model.provider === "anthropic" ? BINDING_FIELD_AT_ANTHROPIC_FROM : BOUND_FROM)) {
    return { fields: { thinking: plain, output_config }, betas: [], messages };
  }
  const bound = { ...plain, block_binding: { prefix_mismatch_behavior: "drop_block" } } as const;
  return { fields: { thinking: bound, output_config }, betas: ["thinking-binding-controls-2026-08-01"], messages };
}

function withoutThinking(message: Message): Message {
  if (message.role !== "assistant") return message;
  return { ...message, content: message.content.filter(({ type }) => type !== "thinking") };
}
