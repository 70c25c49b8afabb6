// How Claude is asked to think, here and on Bedrock.

import type { BetaThinkingConfigParam } from "@anthropic-ai/sdk/resources/beta/messages";
import { claudeVersion } from "../../generations.ts";
import type { WireRequest } from "../wire.ts";

const LEAST_BUDGET = 1_024;

export interface ClaudeThinking {
  fields: { thinking?: BetaThinkingConfigParam; output_config?: { effort: string } };
  betas: string[];
  /** Undefined where the model would reject one. */
  temperature?: number;
}

export function claudeThinking({ model, compat, thinking, temperature }: WireRequest): ClaudeThinking {
  const version = claudeVersion(model.id) ?? claudeVersion(model.name.replaceAll(" ", "-")) ?? 0;
  const adaptive = compat.forceAdaptiveThinking ?? version >= 4.6;
  if (!thinking || (!adaptive && thinking.budgetTokens < LEAST_BUDGET)) {
    const fields: ClaudeThinking["fields"] = model.reasoning ? { thinking: { type: "disabled" } } : {};
    return { fields, betas: [], temperature: version >= 4.7 ? undefined : temperature };
  }
  if (!adaptive) {
    const fields = { thinking: { type: "enabled", budget_tokens: thinking.budgetTokens } } as const;
    return { fields, betas: ["interleaved-thinking-2025-05-14"] };
  }
  const base = { type: "adaptive", display: "summarized" } as const;
  const output_config = { effort: thinking.effort === "minimal" ? "low" : thinking.effort };
  if (version < 4.7) return { fields: { thinking: base, output_config }, betas: [] };
  // These models bind thinking to the history before it, and would reject every request after a compaction.
  const bound = { ...base, block_binding: { prefix_mismatch_behavior: "drop_block" } } as const;
  return { fields: { thinking: bound, output_config }, betas: ["thinking-binding-controls-2026-08-01"] };
}
