import type { ChatCompletionTool } from "openai/resources/chat/completions";
import { offerTools } from "../constrained-tools.ts";
import { promptCacheKey } from "../prompt-cache.ts";
import { routingFields } from "../routing.ts";
import type { WireRequest } from "../wire.ts";
import type { Body, CacheMark, WireMessage } from "./format.ts";
import { type Dialect, encodeHistory } from "./history.ts";
import { thinkingFields } from "./reasoning.ts";

export function encodeRequest(request: WireRequest, dialect: Dialect = {}): Body {
  const { model, compat, systemPrompt, cacheRetention } = request;
  const isOpenAi = /^https:\/\/(\w+\.)?api\.openai\.com\b/.test(request.baseUrl);
  const role = model.reasoning && (compat.supportsDeveloperRole ?? isOpenAi) ? "developer" : "system";
  const system: WireMessage[] = systemPrompt ? [{ role, content: systemPrompt }] : [];
  const messages = system.concat(encodeHistory(request, dialect));
  const tools = encodeTools(request);
  if (compat.cacheControlFormat === "anthropic" && cacheRetention !== "none")
    markForCache(messages, tools, cacheRetention);
  const needsToolList = compat.requiresToolsWithToolHistory && messages.some((message) => message.role === "tool");
  return {
    model: request.modelId,
    messages,
    tools: tools.length > 0 || needsToolList ? tools : undefined,
    stream: true,
    stream_options: compat.supportsUsageInStreaming === false ? undefined : { include_usage: true },
    store: compat.supportsStore === false ? undefined : false,
    [compat.maxTokensField ?? "max_completion_tokens"]: request.maxTokens,
    temperature: request.temperature,
    prompt_cache_key: isOpenAi || compat.promptCacheKeyMode === "enabled" ? promptCacheKey(request) : undefined,
    prompt_cache_retention:
      cacheRetention === "long" && (compat.supportsLongCacheRetention ?? isOpenAi) ? "24h" : undefined,
    tool_stream: (compat.zaiToolStream && tools.length > 0) || undefined,
    priority: compat.vllmPriority,
    ...routingFields(request),
    ...thinkingFields(request),
    ...request.samplingParams,
  };
}

function encodeTools(request: WireRequest): (ChatCompletionTool & CacheMark)[] {
  const { supportsStrictMode, supportsOpenAIGrammarTools } = request.compat;
  const abilities = { strict: supportsStrictMode, requiresAll: true, grammar: supportsOpenAIGrammarTools };
  return offerTools(request, abilities).map(({ name, description, parameters, strict, grammar }) => {
    if (!grammar) return { type: "function", function: { name, description, parameters, ...(strict && { strict }) } };
    const { syntax, definition } = grammar;
    return {
      type: "custom",
      custom: { name, description, format: { type: "grammar", grammar: { syntax, definition } } },
    };
  });
}

/** For gateways that hand the request on to Claude, which caches only up to a mark. */
function markForCache(messages: WireMessage[], tools: CacheMark[], retention: "short" | "long"): void {
  const mark: CacheMark["cache_control"] = { type: "ephemeral", ...(retention === "long" && { ttl: "1h" }) };
  const system = messages.findIndex(({ role }) => role === "system" || role === "developer");
  const ends = [system, messages.findLastIndex(({ role }) => role === "user" || role === "tool")].map((index) => {
    const message = structuredClone(messages[index]);
    if (!message) return undefined;
    if (typeof message.content === "string") message.content = [{ type: "text", text: message.content }];
    messages[index] = message;
    return message.content?.at(-1);
  });
  for (const end of [...ends, tools.at(-1)]) if (typeof end === "object") end.cache_control = mark;
}
