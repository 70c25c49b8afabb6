// Anthropic's Messages API.

import type * as Sdk from "@anthropic-ai/sdk/resources/messages";
import type { AssistantContent, InputContent, ToolResultMessage } from "../../messages.ts";
import { joinUrl, withoutVersion } from "../../request/http.ts";
import { offerTools } from "../constrained-tools.ts";
import { postForEvents } from "../server-events.ts";
import { type Entry, toTurns } from "../turns.ts";
import type { Wire, WireRequest } from "../wire.ts";
import { decoder } from "./decode.ts";
import { claudeThinking } from "./thinking.ts";

export const createWire = (): Wire<Sdk.RawMessageStreamEvent> => ({ open, decoder });

function open(request: WireRequest): Promise<AsyncIterable<Sdk.RawMessageStreamEvent>> {
  const { compat, systemPrompt, cacheRetention } = request;
  const { fields, betas, temperature, dropsThinking } = claudeThinking(request);
  // An error result may hold only text.
  const rules = { holdsImages: ({ isError }: ToolResultMessage) => !isError, dropsThinking };
  const encode = (entry: Entry): Sdk.ContentBlockParam[] => encodeEntry(entry, compat.allowEmptySignature);
  const messages = request.encoded.encode(request.messages, dropsThinking, (part) => toTurns(part, rules, encode));
  const system: Sdk.TextBlockParam[] = systemPrompt.trim() ? [{ type: "text", text: systemPrompt }] : [];
  const tools = encodeTools(request);

  if (cacheRetention !== "none") {
    const cache_control = { type: "ephemeral", ...(cacheRetention === "long" && { ttl: "1h" }) };
    const lastTool = compat.supportsCacheControlOnTools === false ? undefined : tools.at(-1);
    const lastInput = messages.findLast((turn) => turn.role === "user")?.content.at(-1);
    for (const block of [system[0], lastTool, lastInput]) if (block) Object.assign(block, { cache_control });
  }
  if (tools.length > 0 && compat.supportsEagerToolInputStreaming === false) {
    betas.push("fine-grained-tool-streaming-2025-05-14");
  }
  const body = {
    model: request.modelId,
    max_tokens: request.maxTokens,
    stream: true,
    temperature,
    ...fields,
    ...request.routing,
    ...(system.length > 0 && { system }),
    ...(tools.length > 0 && { tools }),
    messages,
  };
  const headers = { "anthropic-version": "2023-06-01", ...(betas.length > 0 && { "anthropic-beta": betas.join(",") }) };
  return postForEvents(request, joinUrl(withoutVersion(request.baseUrl), "/v1/messages"), body, headers);
}

function encodeTools(request: WireRequest): Sdk.Tool[] {
  const { supportsStrictTools, supportsEagerToolInputStreaming = true } = request.compat;
  const offered = offerTools(request, { strict: supportsStrictTools, rejectsBounds: true });
  return offered.map(({ name, description, parameters, strict }) => ({
    name,
    description,
    input_schema: { ...parameters, type: "object" },
    ...(strict && { strict }),
    ...(supportsEagerToolInputStreaming && { eager_input_streaming: true }),
  }));
}

function encodeEntry(entry: Entry, takesUnsigned = false): Sdk.ContentBlockParam[] {
  if (entry.role === "assistant") return entry.content.flatMap((block) => encodeOutput(block, takesUnsigned));
  const content = entry.content.map(encodeInput);
  if (entry.role === "user") return content;
  return [{ type: "tool_result", tool_use_id: entry.toolCallId, content, ...(entry.isError && { is_error: true }) }];
}

function encodeInput(block: InputContent): Sdk.TextBlockParam | Sdk.ImageBlockParam {
  if (block.type === "text") return { type: "text", text: block.text };
  // The gate lets only these types through.
  const media_type = block.mimeType as Sdk.Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data: block.data } };
}

function encodeOutput(block: AssistantContent, takesUnsigned: boolean): Sdk.ContentBlockParam[] {
  if (block.type === "text") return [{ type: "text", text: block.text }];
  if (block.type === "toolCall") return [{ type: "tool_use", id: block.id, name: block.name, input: block.arguments }];
  const { thinking, thinkingSignature: signature = "", redacted } = block;
  if (redacted) return signature ? [{ type: "redacted_thinking", data: signature }] : [];
  if (!signature && !thinking.trim()) return [];
  return [signature || takesUnsigned ? { type: "thinking", thinking, signature } : { type: "text", text: thinking }];
}
