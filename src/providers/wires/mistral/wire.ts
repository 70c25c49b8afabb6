// Mistral speaks Chat Completions, but rejects fields that it does not know and keeps thinking inside the content.

import type { Compat } from "../../compat.ts";
import { joinUrl, withoutVersion } from "../../request/http.ts";
import { decoder } from "../chat-completions/decode.ts";
import type { Chunk } from "../chat-completions/format.ts";
import { encodeRequest } from "../chat-completions/wire.ts";
import { postForEvents } from "../server-events.ts";
import type { Wire, WireRequest } from "../wire.ts";

export const createWire = (): Wire<Chunk> => ({ toolIdPattern: /^[a-zA-Z0-9]{9}$/, open, decoder });

function open(request: WireRequest): Promise<AsyncIterable<Chunk>> {
  const { model, baseUrl, thinking, options } = request;
  const compat: Compat = {
    maxTokensField: "max_tokens",
    supportsStore: false,
    supportsUsageInStreaming: false,
    supportsReasoningEffort: model.thinkingLevelMap !== undefined,
    promptCacheKeyMode: "enabled",
    requiresToolResultName: true,
    requiresAssistantAfterToolResult: true,
    ...request.compat,
  };
  const promptMode = thinking && !compat.supportsReasoningEffort ? { prompt_mode: "reasoning" } : {};
  const body = { ...promptMode, ...encodeRequest({ ...request, compat }, { richContent: true }) };
  const url = joinUrl(withoutVersion(baseUrl), "/v1/chat/completions");
  return postForEvents(request, url, body, options.sessionId ? { "x-affinity": options.sessionId } : {});
}
