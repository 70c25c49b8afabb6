// Mistral speaks Chat Completions, but rejects fields that it does not know and keeps thinking inside the content.

import { joinUrl, withoutVersion } from "../../request/http.ts";
import { ChatDecoder } from "../chat-completions/decode.ts";
import { encodeRequest } from "../chat-completions/encode.ts";
import type { Chunk } from "../chat-completions/format.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire, WireRequest } from "../wire.ts";

function withMistralFlags(request: WireRequest): WireRequest {
  const compat: WireRequest["compat"] = {
    maxTokensField: "max_tokens",
    supportsStore: false,
    supportsUsageInStreaming: false,
    supportsReasoningEffort: request.model.thinkingLevelMap !== undefined,
    promptCacheKeyMode: "enabled",
    requiresToolResultName: true,
    requiresAssistantAfterToolResult: true,
    ...request.compat,
  };
  return { ...request, compat };
}

export const mistralWire: Wire<Chunk> = {
  toolIdPattern: /^[a-zA-Z0-9]{9}$/,

  async open(original) {
    const request = withMistralFlags(original);
    const { sender, baseUrl, thinking, compat, options } = request;
    const promptMode = thinking && !compat.supportsReasoningEffort ? { prompt_mode: "reasoning" } : {};
    const body = await sender.payload({ ...promptMode, ...encodeRequest(request, { richContent: true }) });
    const url = joinUrl(withoutVersion(baseUrl), "/v1/chat/completions");
    return postForEvents(sender, url, body, options.sessionId ? { "x-affinity": options.sessionId } : {});
  },

  decoder: (builder, request) => new ChatDecoder(builder, request),
};
