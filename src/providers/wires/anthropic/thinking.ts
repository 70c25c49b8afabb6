// How a model is asked to think through the Messages API, and Claude on Bedrock.

import type { BetaThinkingConfigParam } from "@anthropic-ai/sdk/resources/beta/messages";
import { claudeAlwaysThinks, claudeVersion, isClaude } from "../../generations.ts";
import type { WireRequest } from "../wire.ts";

const LEAST_BUDGET = 1_024;
/** The first version to think by effort, and the first to take no temperature. */
const ADAPTIVE_FROM = 4.6;
const NO_TEMPERATURE_FROM = 4.7;
/** From here on thinking is bound to the history before it, so that every request after a compaction could fail. */
const BOUND_FROM = 5.1;
/** Anthropic takes the field that prevents this for older models too. Other hosts reject it there. */
const BINDING_FIELD_AT_ANTHROPIC_FROM = 4.7;

interface ClaudeThinking {
  fields: { thinking?: BetaThinkingConfigParam; output_config?: { effort: string } };
  betas: string[];
  /** Undefined where the model would reject one. */
  temperature?: number;
  /** Earlier thinking would be rejected. */
  dropsThinking?: boolean;
}

export function claudeThinking(request: WireRequest): ClaudeThinking {
  const { model, compat, thinking } = request;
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
  const level = !thinking || thinking.effort === "minimal" ? "low" : thinking.effort;
  const effort = compat.supportsReasoningEffort === false ? undefined : { effort: level };

  if (isAdaptive && (thinking || mustThink)) {
    // Only Claude hides its thinking unless asked.
    const display = isClaude(id) || compat.forceAdaptiveThinking ? "summarized" : undefined;
    const isBound = version >= (model.provider === "anthropic" ? BINDING_FIELD_AT_ANTHROPIC_FROM : BOUND_FROM);
    const block_binding = isBound ? ({ prefix_mismatch_behavior: "drop_block" } as const) : undefined;
    const betas = isBound ? ["thinking-binding-controls-2026-08-01"] : [];
    return { fields: { thinking: { type: "adaptive", display, block_binding }, output_config: effort }, betas };
  }
  if (thinking && thinking.budgetTokens >= LEAST_BUDGET) {
    const enabled = { type: "enabled", budget_tokens: thinking.budgetTokens } as const;
    const fields = { thinking: enabled, output_config: byLevel && !isClaude(id) ? effort : undefined };
    return { fields, betas: ["interleaved-thinking-2025-05-14"] };
  }
  return {
    fields: model.reasoning ? { thinking: { type: "disabled" } } : {},
    betas: [],
    temperature: version >= NO_TEMPERATURE_FROM ? undefined : request.temperature,
    // Only a request that thinks can ask for stale thinking to be dropped.
    dropsThinking: model.reasoning && version >= BOUND_FROM,
  };
}
