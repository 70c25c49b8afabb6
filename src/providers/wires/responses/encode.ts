import type { ResponseCreateParamsStreaming, ResponseInputItem, Tool } from "openai/resources/responses/responses";
import { offerTools } from "../constrained-tools.ts";
import { promptCacheKey } from "../prompt-cache.ts";
import type { WireRequest } from "../wire.ts";
import { encodeHistory } from "./history.ts";

const LEAST_OUTPUT_TOKENS = 16;

export type Body = Omit<ResponseCreateParamsStreaming, "input" | "reasoning"> & {
  input: ResponseInputItem[];
  reasoning?: { effort?: string; summary?: "auto" };
};

export function isCodex({ model }: WireRequest): boolean {
  return model.api === "openai-codex-responses";
}

export function encodeRequest(request: WireRequest): Body {
  const { model, compat, systemPrompt, access } = request;
  const role = model.reasoning && compat.supportsDeveloperRole !== false ? "developer" : "system";
  const system: ResponseInputItem[] = systemPrompt && !isCodex(request) ? [{ role, content: systemPrompt }] : [];
  const isChatGptPlan = isCodex(request) || (model.provider === "openai" && access.authType === "oauth");
  const tools = encodeTools(request);
  return {
    model: request.modelId,
    instructions: isCodex(request) ? systemPrompt : undefined,
    input: system.concat(encodeHistory(request)),
    tools: tools.length > 0 ? tools : undefined,
    stream: true,
    store: false,
    reasoning: reasoningOf(request),
    include: model.reasoning ? ["reasoning.encrypted_content"] : undefined,
    prompt_cache_key: promptCacheKey(request),
    ...(isChatGptPlan ? {} : meteredFields(request)),
    ...request.samplingParams,
  };
}

/** The fields that a ChatGPT plan rejects. */
function meteredFields({ compat, maxTokens, temperature, cacheRetention }: WireRequest): Partial<Body> {
  const retention: Partial<Body> = compat.supportsExplicitPromptCacheMode
    ? { prompt_cache_options: { ttl: "30m" } }
    : { prompt_cache_retention: "24h" };
  return {
    max_output_tokens: compat.supportsMaxOutputTokens === false ? undefined : Math.max(maxTokens, LEAST_OUTPUT_TOKENS),
    temperature,
    ...(cacheRetention === "long" && retention),
  };
}

function reasoningOf({ model, compat, thinking }: WireRequest): Body["reasoning"] {
  if (!model.reasoning || compat.supportsReasoningEffort === false) return undefined;
  return thinking ? { effort: thinking.effort, summary: "auto" } : { effort: model.thinkingLevelMap?.off ?? "none" };
}

function encodeTools(request: WireRequest): Tool[] {
  const { supportsStrictMode, supportsOpenAIGrammarTools } = request.compat;
  const abilities = { strict: supportsStrictMode, requiresAll: true, grammar: supportsOpenAIGrammarTools };
  return offerTools(request, abilities).map(({ name, description, parameters, strict, grammar }) => {
    // Left unsaid, `strict` is on, and the model fills in every optional argument.
    if (!grammar) return { type: "function", name, description, parameters, strict };
    return {
      type: "custom",
      name,
      description,
      format: { type: "grammar", syntax: grammar.syntax, definition: grammar.definition },
    };
  });
}
