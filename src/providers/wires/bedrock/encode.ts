import type * as Sdk from "@aws-sdk/client-bedrock-runtime";
import { isClaude } from "../../generations.ts";
import type { AssistantContent, InputContent, ToolResultMessage } from "../../messages.ts";
import { claudeThinking } from "../anthropic/thinking.ts";
import { offerTools } from "../constrained-tools.ts";
import { toTurns } from "../turns.ts";
import type { WireRequest } from "../wire.ts";

/** The SDK's name for any JSON value. */
type Document = Sdk.ToolUseBlock["input"];

export function encodeRequest(request: WireRequest): Sdk.ConverseStreamRequest {
  const { model, compat, systemPrompt, cacheRetention, maxTokens } = request;
  // An inference profile's ARN does not say what is behind it, but the model's name may.
  const claude = isClaude(model.id) || isClaude(model.name) ? claudeThinking(request) : undefined;
  // Only Claude and Nova take a result with a status or an image, or with anything else in its turn.
  const isRich = claude !== undefined || model.id.includes("nova");
  const rules = {
    // An error result may hold only text.
    holdsImages: ({ isError }: ToolResultMessage) => isRich && !isError,
    needsBridge: !isRich,
    dropsThinking: claude?.dropsThinking || compat.supportsReasoningReplay === false,
  };
  const messages = toTurns(request.messages, rules, (entry): Sdk.ContentBlock[] => {
    if (entry.role === "assistant") return entry.content.flatMap((block) => encodeOutput(block, claude !== undefined));
    const content = entry.content.map(encodeInput);
    if (entry.role === "user") return content;
    const status = isRich && entry.isError ? "error" : undefined;
    return [{ toolResult: { toolUseId: entry.toolCallId, content, status } }];
  });
  const cachePoint = { type: "default", ...(cacheRetention === "long" && { ttl: "1h" as const }) } as const;
  const mark = claude && cacheRetention !== "none" ? [{ cachePoint }] : [];
  messages.findLast(({ role }) => role === "user")?.content.push(...mark);
  const tools = encodeTools(request);
  const claudeFields = claude && { ...claude.fields, ...(claude.betas.length > 0 && { anthropic_beta: claude.betas }) };
  return {
    modelId: request.modelId,
    system: systemPrompt.trim() ? [{ text: systemPrompt }, ...mark] : undefined,
    messages,
    inferenceConfig: { maxTokens, temperature: (claude ?? request).temperature },
    toolConfig: tools.length > 0 ? { tools } : undefined,
    additionalModelRequestFields: (claudeFields ?? gptFields(request)) as Document,
  };
}

function gptFields({ model, thinking }: WireRequest): object | undefined {
  const effort = thinking?.effort ?? model.thinkingLevelMap?.off;
  if (!effort || !model.id.includes("gpt")) return undefined;
  return model.id.includes("gpt-oss") ? { reasoning_effort: effort } : { reasoning: { effort } };
}

/** Bedrock rejects a history with calls unless some tool is declared, so one with none left names those it used. */
function encodeTools(request: WireRequest): Sdk.Tool[] {
  const offered = offerTools(request, { strict: request.compat.supportsStrictMode, rejectsBounds: true });
  const used =
    offered.length > 0
      ? []
      : request.messages.flatMap((message) => (message.role === "toolResult" ? message.toolName : []));
  const gone = { description: "No longer available.", parameters: { type: "object", properties: {} }, strict: false };
  const tools = [...offered, ...[...new Set(used)].map((name) => ({ name, ...gone }))];
  return tools.map(({ name, description, parameters, strict }) => {
    const inputSchema = { json: parameters } as Sdk.ToolInputSchema;
    return { toolSpec: { name, description: description || undefined, inputSchema, strict: strict || undefined } };
  });
}

function encodeInput(block: InputContent): { text: string } | { image: Sdk.ImageBlock } {
  if (block.type === "text") return { text: block.text };
  // The gate lets only these formats through.
  const format = block.mimeType.replace("image/", "") as Sdk.ImageFormat;
  return { image: { format, source: { bytes: Uint8Array.fromBase64(block.data) } } };
}

function encodeOutput(block: AssistantContent, isForClaude: boolean): Sdk.ContentBlock[] {
  if (block.type === "text") return [{ text: block.text }];
  if (block.type === "toolCall") {
    return [{ toolUse: { toolUseId: block.id, name: block.name, input: block.arguments as Document } }];
  }
  const { thinking: text, thinkingSignature: signature, redacted } = block;
  if (redacted) return signature ? [{ reasoningContent: { redactedContent: Uint8Array.fromBase64(signature) } }] : [];
  if (isForClaude && signature) return [{ reasoningContent: { reasoningText: { text, signature } } }];
  if (!text.trim()) return [];
  return [isForClaude ? { text } : { reasoningContent: { reasoningText: { text } } }];
}
