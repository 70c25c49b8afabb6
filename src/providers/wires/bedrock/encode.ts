import type {
  ContentBlock,
  ConverseStreamRequest,
  ImageBlock,
  ImageFormat,
  Message,
  Tool,
  ToolUseBlock,
} from "@aws-sdk/client-bedrock-runtime";
import { isClaude } from "../../generations.ts";
import { type AssistantContent, type InputContent, imagesOf, type ToolResultMessage } from "../../messages.ts";
import { claudeThinking } from "../anthropic/thinking.ts";
import { offerTools } from "../constrained-tools.ts";
import { BRIDGE, type Turn, toTurns } from "../turns.ts";
import type { WireRequest } from "../wire.ts";

const IMAGE_FORMATS: Record<string, ImageFormat> = {
  "image/png": "png",
  "image/jpeg": "jpeg",
  "image/gif": "gif",
  "image/webp": "webp",
};

/** The SDK's name for any JSON value. */
function asDocument(value: object | undefined): ToolUseBlock["input"] {
  return value as ToolUseBlock["input"];
}

/** An inference profile's ARN does not say what is behind it, but the model's name may. */
function servesClaude({ model }: WireRequest): boolean {
  return isClaude(model.id) || isClaude(model.name);
}

/** Only Claude and Nova take a result with a status or an image, or with anything else in its turn. */
function takesRichResults(request: WireRequest): boolean {
  return servesClaude(request) || request.model.id.includes("nova");
}

export function encodeRequest(request: WireRequest): ConverseStreamRequest {
  const { systemPrompt, cacheRetention } = request;
  const { fields, temperature, history = request.messages } = modelFields(request);
  const messages = toTurns(history).flatMap((turn) => encodeTurn(turn, request));
  const cachePoint = { type: "default", ...(cacheRetention === "long" && { ttl: "1h" as const }) } as const;
  const mark = servesClaude(request) && cacheRetention !== "none" ? [{ cachePoint }] : [];
  messages.findLast(({ role }) => role === "user")?.content?.push(...mark);
  const tools = encodeTools(request);
  return {
    modelId: request.modelId,
    system: systemPrompt.trim() ? [{ text: systemPrompt }, ...mark] : undefined,
    messages,
    inferenceConfig: { maxTokens: request.maxTokens, temperature },
    toolConfig: tools.length > 0 ? { tools } : undefined,
    additionalModelRequestFields: asDocument(fields),
  };
}

function modelFields(request: WireRequest): {
  fields?: object;
  temperature?: number;
  history?: WireRequest["messages"];
} {
  const { model, thinking, temperature } = request;
  if (servesClaude(request)) {
    const { fields, betas, temperature, messages: history } = claudeThinking(request);
    return { fields: { ...fields, ...(betas.length > 0 && { anthropic_beta: betas }) }, temperature, history };
  }
  const effort = thinking?.effort ?? model.thinkingLevelMap?.off;
  if (!effort || !model.id.includes("gpt")) return { temperature };
  return {
    fields: model.id.includes("gpt-oss") ? { reasoning_effort: effort } : { reasoning: { effort } },
    temperature,
  };
}

/** Bedrock rejects a history with calls unless some tool is declared, so one with none left names those it used. */
function encodeTools(request: WireRequest): Tool[] {
  const offered = offerTools(request, { strict: request.compat.supportsStrictMode, rejectsBounds: true });
  if (offered.length > 0) {
    return offered.map(({ name, description, parameters, strict }) => ({
      toolSpec: {
        name,
        description: description || undefined,
        inputSchema: { json: asDocument(parameters) ?? {} },
        strict: strict || undefined,
      },
    }));
  }
  const used = new Set(request.messages.flatMap((message) => (message.role === "toolResult" ? message.toolName : [])));
  return [...used].map((name) => ({
    toolSpec: { name, description: "No longer available.", inputSchema: { json: { type: "object", properties: {} } } },
  }));
}

function encodeTurn(turn: Turn, request: WireRequest): Message[] {
  if (turn.role === "assistant")
    return [{ role: "assistant", content: turn.content.flatMap((block) => encodeOutput(block, request)) }];
  const isRich = takesRichResults(request);
  const results = turn.results.map((result) => encodeResult(result, isRich));
  const movedImages = turn.results.flatMap((result) => (holdsImages(result, isRich) ? [] : imagesOf(result.content)));
  const said = [...movedImages, ...turn.content].map(encodeInput);
  if (isRich || results.length === 0 || said.length === 0) return [{ role: "user", content: [...results, ...said] }];
  return [
    { role: "user", content: results },
    { role: "assistant", content: [{ text: BRIDGE }] },
    { role: "user", content: said },
  ];
}

/** An error result may hold only text. */
function holdsImages({ isError }: ToolResultMessage, isRich: boolean): boolean {
  return isRich && !isError;
}

function encodeResult(result: ToolResultMessage, isRich: boolean): ContentBlock {
  const blocks = result.content.filter(({ type }) => type === "text" || holdsImages(result, isRich)).map(encodeInput);
  return {
    toolResult: {
      toolUseId: result.toolCallId,
      content: blocks.length > 0 ? blocks : [{ text: "(see the image)" }],
      status: isRich && result.isError ? "error" : undefined,
    },
  };
}

function encodeInput(block: InputContent): { text: string } | { image: ImageBlock } {
  if (block.type === "text") return { text: block.text };
  return { image: { format: IMAGE_FORMATS[block.mimeType], source: { bytes: Uint8Array.fromBase64(block.data) } } };
}

function encodeOutput(block: AssistantContent, request: WireRequest): ContentBlock[] {
  if (block.type === "text") return [{ text: block.text }];
  if (block.type === "toolCall")
    return [{ toolUse: { toolUseId: block.id, name: block.name, input: asDocument(block.arguments) } }];
  const { thinking: text, thinkingSignature: signature, redacted } = block;
  if (request.compat.supportsReasoningReplay === false) return [];
  if (redacted) return signature ? [{ reasoningContent: { redactedContent: Uint8Array.fromBase64(signature) } }] : [];
  if (servesClaude(request) && signature) return [{ reasoningContent: { reasoningText: { text, signature } } }];
  if (!text.trim()) return [];
  return [servesClaude(request) ? { text } : { reasoningContent: { reasoningText: { text } } }];
}
