import type { Compat } from "../../compat.ts";
import {
  type AssistantMessage,
  blocksOf,
  dataUrlOf,
  type InputContent,
  imagesOf,
  type Message,
  type ToolCall,
  type ToolResultMessage,
  textBlock,
  textOf,
  toolCallsOf,
} from "../../messages.ts";
import { grammarArguments } from "../constrained-tools.ts";
import { BRIDGE } from "../turns.ts";
import type { WireRequest } from "../wire.ts";
import type { Part, WireMessage, WireToolCall } from "./format.ts";
import { replayFields } from "./reasoning.ts";

/** Where a server's messages differ by more than a flag can say. */
export interface Dialect {
  /** Thinking is a part of the content, and tool messages may hold images. */
  richContent?: boolean;
}

/** The gate gives the same objects for as long as the model stays the same. An entry goes when its message does. */
const encodedBefore = new WeakMap<Message, WireMessage>();

/** Later requests share these messages, so copy one to change it. */
export function encodeHistory(request: WireRequest, dialect: Dialect): WireMessage[] {
  const { compat, messages } = request;
  const grammars = grammarArguments(request);
  const encoded: WireMessage[] = [];
  // How a call is written depends on the grammars, which come and go with their tools.
  const known = grammars.size === 0 ? encodedBefore : new WeakMap<Message, WireMessage>();
  const encode = (message: AssistantMessage | ToolResultMessage): WireMessage =>
    message.role === "assistant"
      ? encodeAnswer(message, request, grammars, dialect)
      : encodeResult(message, compat, dialect);
  const pushUser = (content: InputContent[]): void => {
    if (compat.requiresAssistantAfterToolResult && encoded.at(-1)?.role === "tool") {
      encoded.push({ role: "assistant", content: BRIDGE });
    }
    encoded.push({ role: "user", content: encodeContent(content) });
  };
  // A tool message holds only text, so images wait until the answer's last result has been given.
  let waitingImages: InputContent[] = [];
  messages.forEach((message, index) => {
    if (message.role === "user") pushUser(blocksOf(message.content));
    else encoded.push(known.get(message) ?? known.getOrInsert(message, encode(message)));
    if (message.role !== "toolResult" || !request.hasImages || dialect.richContent) return;
    waitingImages.push(...imagesOf(message.content));
    if (waitingImages.length > 0 && messages[index + 1]?.role !== "toolResult") {
      pushUser([textBlock("The images from those results:"), ...waitingImages]);
      waitingImages = [];
    }
  });
  return encoded;
}

/** Plain text goes as a string, which is all that some servers take. */
function encodeContent(content: InputContent[]): string | Part[] {
  if (content.every(({ type }) => type === "text")) return textOf(content);
  return content.map((block) =>
    block.type === "text"
      ? { type: "text", text: block.text }
      : { type: "image_url", image_url: { url: dataUrlOf(block) } },
  );
}

function encodeResult(
  { content, toolCallId, toolName }: ToolResultMessage,
  compat: Compat,
  dialect: Dialect,
): WireMessage {
  return {
    role: "tool",
    tool_call_id: toolCallId,
    name: compat.requiresToolResultName ? toolName : undefined,
    content: dialect.richContent ? encodeContent(content) : textOf(content) || "(see the images that follow)",
  };
}

function encodeAnswer(
  answer: AssistantMessage,
  { compat, model }: WireRequest,
  grammars: Map<string, string>,
  dialect: Dialect,
): WireMessage {
  const text = textOf(answer.content);
  const calls = toolCallsOf(answer);
  const thinking = answer.content.filter((block) => block.type === "thinking");
  const message: WireMessage = {
    role: "assistant",
    content: text || (compat.requiresNonNullAssistantContent ? "" : null),
  };
  if (calls.length > 0) message.tool_calls = calls.map((call) => encodeCall(call, grammars.get(call.name)));
  if (thinking.length > 0) {
    const thought = thinking.map((block) => block.thinking).join("");
    if (compat.requiresThinkingAsText) message.content = `${thought}\n\n${text}`.trim();
    else if (dialect.richContent) message.content = withThinkingPart(thought, text);
    else Object.assign(message, replayFields(thinking));
  }
  if (compat.requiresReasoningContentOnAssistantMessages && model.reasoning) message.reasoning_content ??= "";
  return message;
}

function withThinkingPart(thought: string, text: string): Part[] {
  const part: Part = { type: "thinking", thinking: [{ type: "text", text: thought }] };
  return text ? [part, { type: "text", text }] : [part];
}

function encodeCall(
  { id, name, arguments: args, thoughtSignature }: ToolCall,
  textArgument: string | undefined,
): WireToolCall {
  if (textArgument !== undefined)
    return { id, type: "custom", custom: { name, input: String(args[textArgument] ?? "") } };
  const call: WireToolCall = { id, type: "function", function: { name, arguments: JSON.stringify(args) } };
  return thoughtSignature ? { ...call, extra_content: { google: { thought_signature: thoughtSignature } } } : call;
}
