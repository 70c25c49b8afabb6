import type * as Sdk from "openai/resources/responses/responses";
import { offerOpenAiTools } from "../constrained-tools.ts";
import type { WireRequest } from "../wire.ts";
import { encodeHistory } from "./history.ts";

const LEAST_OUTPUT_TOKENS = 16;

type Tool = Sdk.FunctionTool | Sdk.CustomTool;

export type Body = Omit<Sdk.ResponseCreateParamsStreaming, "input" | "reasoning"> & {
  input: Sdk.ResponseInputItem[];
  reasoning?: { effort?: string; summary?: "auto" };
};

export function isCodex({ model }: WireRequest): boolean {
  return model.api === "openai-codex-responses";
}

/** Signed in with ChatGPT at OpenAI's usual address, which then takes only a part of the API. */
function isSignedIn({ model, access }: WireRequest): boolean {
  return model.provider === "openai" && access.authType === "oauth";
}

export function encodeRequest(request: WireRequest): Body {
  const { model, systemPrompt } = request;
  const tools = encodeTools(request);
  return {
    model: request.modelId,
    instructions: isCodex(request) ? systemPrompt : undefined,
    input: openingItems(request, tools).concat(encodeHistory(request)),
    tools: tools.length > 0 && !isSignedIn(request) ? tools : undefined,
    stream: true,
    store: false,
    reasoning: reasoningOf(request),
    include: model.reasoning ? ["reasoning.encrypted_content"] : undefined,
    prompt_cache_key: request.cacheKey,
    ...(isCodex(request) || isSignedIn(request) ? {} : meteredFields(request)),
    ...request.routing,
    ...request.samplingParams,
  };
}

/** A ChatGPT sign-in rejects the system role, and takes tools outside a namespace only as an input item. */
function openingItems(request: WireRequest, tools: Tool[]): Sdk.ResponseInputItem[] {
  const { model, compat, systemPrompt } = request;
  const isDeveloper = isSignedIn(request) || (model.reasoning && compat.supportsDeveloperRole !== false);
  const items: Sdk.ResponseInputItem[] = [];
  if (isSignedIn(request) && tools.length > 0) items.push({ type: "additional_tools", role: "developer", tools });
  if (systemPrompt && !isCodex(request))
    items.push({ role: isDeveloper ? "developer" : "system", content: systemPrompt });
  return items;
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
  // Left unsaid, `strict` is on, and the model fills in every optional argument.
  return offerOpenAiTools(request).map(({ name, description, parameters, strict, grammar }) =>
    grammar
      ? { type: "custom", name, description, format: { type: "grammar", ...grammar } }
      : { type: "function", name, description, parameters, strict },
  );
}
