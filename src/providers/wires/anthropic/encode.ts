import type {
  Base64ImageSource,
  CacheControlEphemeral,
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  TextBlockParam,
  Tool,
  ToolResultBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import type { Compat } from "../../compat.ts";
import { type AssistantContent, type InputContent, imagesOf, type ToolResultMessage } from "../../messages.ts";
import { offerTools } from "../constrained-tools.ts";
import { routingFields } from "../routing.ts";
import { type Turn, toTurns } from "../turns.ts";
import type { WireRequest } from "../wire.ts";
import { type ClaudeThinking, claudeThinking } from "./thinking.ts";

type UserBlock = TextBlockParam | ImageBlockParam | ToolResultBlockParam;
type WireTurn = { role: "user"; content: UserBlock[] } | { role: "assistant"; content: ContentBlockParam[] };
type Body = Omit<MessageCreateParamsStreaming, "messages" | keyof ClaudeThinking["fields"]> &
  ClaudeThinking["fields"] & { messages: WireTurn[]; temperature?: number };

export function encodeRequest(request: WireRequest): { body: Body; betas: string[] } {
  const { compat, systemPrompt, cacheRetention } = request;
  const { fields, betas, temperature, messages: history } = claudeThinking(request);
  const messages = toTurns(history).map((turn) => encodeTurn(turn, compat));
  const system: TextBlockParam[] = systemPrompt.trim() ? [{ type: "text", text: systemPrompt }] : [];
  const tools = encodeTools(request);

  if (cacheRetention !== "none") {
    const mark: CacheControlEphemeral = { type: "ephemeral", ...(cacheRetention === "long" && { ttl: "1h" }) };
    const lastTool = compat.supportsCacheControlOnTools === false ? undefined : tools.at(-1);
    const lastInput = messages.findLast((turn) => turn.role === "user")?.content.at(-1);
    for (const block of [system[0], lastTool, lastInput]) if (block) block.cache_control = mark;
  }
  if (tools.length > 0 && compat.supportsEagerToolInputStreaming === false)
    betas.push("fine-grained-tool-streaming-2025-05-14");

  const body: Body = {
    model: request.modelId,
    max_tokens: request.maxTokens,
    stream: true,
    temperature,
    ...fields,
    ...routingFields(request),
    ...(system.length > 0 && { system }),
    ...(tools.length > 0 && { tools }),
    messages,
  };
  return { body, betas };
}

function encodeTools(request: WireRequest): Tool[] {
  const { supportsStrictTools, supportsEagerToolInputStreaming = true } = request.compat;
  return offerTools(request, { strict: supportsStrictTools, rejectsBounds: true }).map(
    ({ name, description, parameters, strict }) => ({
      name,
      description,
      input_schema: { ...parameters, type: "object" },
      ...(strict && { strict }),
      ...(supportsEagerToolInputStreaming && { eager_input_streaming: true }),
    }),
  );
}

function encodeTurn(turn: Turn, compat: Compat): WireTurn {
  if (turn.role === "assistant")
    return { role: "assistant", content: turn.content.flatMap((block) => encodeOutput(block, compat)) };
  // An error result may hold only text, so its images follow the results.
  const errorImages = turn.results.flatMap(({ isError, content }) => (isError ? imagesOf(content) : []));
  return {
    role: "user",
    content: [...turn.results.map(encodeResult), ...[...errorImages, ...turn.content].map(encodeInput)],
  };
}

function encodeResult({ toolCallId, content, isError }: ToolResultMessage): ToolResultBlockParam {
  if (!isError) return { type: "tool_result", tool_use_id: toolCallId, content: content.map(encodeInput) };
  const text = content.filter(({ type }) => type === "text").map(encodeInput);
  return {
    type: "tool_result",
    tool_use_id: toolCallId,
    content: text.length > 0 ? text : "(see the image)",
    is_error: true,
  };
}

function encodeInput(block: InputContent): TextBlockParam | ImageBlockParam {
  if (block.type === "text") return { type: "text", text: block.text };
  // The gate lets only these types through.
  const media_type = block.mimeType as Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data: block.data } };
}

function encodeOutput(block: AssistantContent, compat: Compat): ContentBlockParam[] {
  switch (block.type) {
    case "text":
      return [{ type: "text", text: block.text }];
    case "toolCall":
      return [{ type: "tool_use", id: block.id, name: block.name, input: block.arguments }];
    case "thinking": {
      const { thinking, thinkingSignature: signature = "", redacted } = block;
      if (redacted) return signature ? [{ type: "redacted_thinking", data: signature }] : [];
      if (signature) return [{ type: "thinking", thinking, signature }];
      if (!thinking.trim()) return [];
      return [
        compat.allowEmptySignature ? { type: "thinking", thinking, signature } : { type: "text", text: thinking },
      ];
    }
  }
}
