import type { ChatCompletionTool } from "openai/resources/chat/completions";
import { joinUrl } from "../../request/http.ts";
import { offerOpenAiTools } from "../constrained-tools.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire, WireRequest } from "../wire.ts";
import { decoder } from "./decode.ts";
import type { Body, Chunk, WireMessage } from "./format.ts";
import { encodeHistory } from "./history.ts";
import { thinkingFields } from "./reasoning.ts";

export const createWire = (): Wire<Chunk> => ({
  toolIdPattern: /^[\w-]{1,40}$/,
  open: (request) => postForEvents(request, joinUrl(request.baseUrl, "/chat/completions"), encodeRequest(request)),
  decoder,
});

/** With `richContent`, thinking is a part of the content, and tool messages may hold images. */
export function encodeRequest(request: WireRequest, { richContent = false } = {}): Body {
  const { model, compat, systemPrompt, cacheRetention } = request;
  const isOpenAi = /^https:\/\/(\w+\.)?api\.openai\.com\b/.test(request.baseUrl);
  const role = model.reasoning && (compat.supportsDeveloperRole ?? isOpenAi) ? "developer" : "system";
  const system: WireMessage[] = systemPrompt ? [{ role, content: systemPrompt }] : [];
  const messages = system.concat(encodeHistory(request, richContent));
  const tools = encodeTools(request);
  // For gateways that hand the request on to Claude, which caches only up to a mark.
  if (compat.cacheControlFormat === "anthropic" && cacheRetention !== "none") {
    const cache_control = { type: "ephemeral", ...(cacheRetention === "long" && { ttl: "1h" }) };
    const lastInput = messages.findLast(({ role }) => role === "user" || role === "tool");
    for (const end of [lastPart(system[0]), lastPart(lastInput), tools.at(-1)])
      if (end) Object.assign(end, { cache_control });
  }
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
    prompt_cache_key: isOpenAi || compat.promptCacheKeyMode === "enabled" ? request.cacheKey : undefined,
    prompt_cache_retention:
      cacheRetention === "long" && (compat.supportsLongCacheRetention ?? isOpenAi) ? "24h" : undefined,
    tool_stream: (compat.zaiToolStream && tools.length > 0) || undefined,
    priority: compat.vllmPriority,
    ...request.routing,
    ...thinkingFields(request),
    ...request.samplingParams,
  };
}

function encodeTools(request: WireRequest): ChatCompletionTool[] {
  return offerOpenAiTools(request).map(({ name, description, parameters, strict, grammar }) =>
    grammar
      ? { type: "custom", custom: { name, description, format: { type: "grammar", grammar } } }
      : { type: "function", function: { name, description, parameters, ...(strict && { strict }) } },
  );
}

/** Plain text is made a part first, since only a part can carry a mark. */
function lastPart(message: WireMessage | undefined): object | undefined {
  if (!message) return undefined;
  if (typeof message.content === "string") message.content = [{ type: "text", text: message.content }];
  return message.content?.at(-1);
}
