// How a server departs from the API that it imitates. docs/models.md says what each flag does.

import * as z from "zod";

const flag = z.boolean().optional();
const object = z.record(z.string(), z.unknown()).optional();

/** Unknown flags are kept, since other agents read the same files. */
export const compatSchema = z.looseObject({
  supportsStore: flag,
  supportsDeveloperRole: flag,
  supportsReasoningEffort: flag,
  supportsUsageInStreaming: flag,
  supportsFinishReason: flag,
  supportsMaxOutputTokens: flag,
  supportsTemperature: flag,
  maxTokensField: z.enum(["max_tokens", "max_completion_tokens"]).optional(),
  vllmPriority: z.number().optional(),
  zaiToolStream: flag,
  openRouterRouting: object,
  vercelGatewayRouting: object,

  requiresToolResultName: flag,
  requiresAssistantAfterToolResult: flag,
  requiresNonNullAssistantContent: flag,
  requiresToolsWithToolHistory: flag,
  requiresThinkingAsText: flag,
  requiresReasoningContentOnAssistantMessages: flag,
  requiresToolCallId: flag,

  thinkingFormat: z
    .enum([
      "openai",
      "openrouter",
      "deepseek",
      "zai",
      "together",
      "qwen",
      "qwen-chat-template",
      "chat-template",
      "baseten",
      "string-thinking",
      "ant-ling",
    ])
    .optional(),
  chatTemplateKwargs: object,
  chatTemplateArgs: object,
  thinkingTokenBudgetField: z.string().optional(),
  supportsThinkingTokenBudget: flag,
  forceAdaptiveThinking: flag,
  allowEmptySignature: flag,
  thinkingConfig: z.enum(["level", "budget"]).optional(),
  supportsReasoningReplay: flag,

  supportsLongCacheRetention: flag,
  supportsExplicitPromptCacheMode: flag,
  supportsCacheControlOnTools: flag,
  cacheControlFormat: z.literal("anthropic").optional(),
  promptCacheKeyMode: z.enum(["auto", "enabled", "disabled"]).optional(),
  sendSessionAffinityHeaders: flag,
  sessionAffinityFormat: z.string().optional(),

  supportsStrictMode: flag,
  supportsStrictTools: flag,
  supportsOpenAIGrammarTools: flag,
  supportsEagerToolInputStreaming: flag,
});

export type Compat = z.infer<typeof compatSchema>;

export const ROUTING_FLAGS = ["openRouterRouting", "vercelGatewayRouting"] as const;
