import type { ResponseInputImage, ResponseInputItem, ResponseInputText } from "openai/resources/responses/responses";
import {
  type AssistantContent,
  blocksOf,
  dataUrlOf,
  hasImage,
  type InputContent,
  type Message,
  type TextContent,
  type ToolCall,
  type ToolResultMessage,
  textOf,
} from "../../messages.ts";
import { grammarArguments } from "../constrained-tools.ts";
import type { WireRequest } from "../wire.ts";
import { messageOrigin, reasoningItem, splitCallId } from "./signatures.ts";

export function encodeHistory(request: WireRequest): ResponseInputItem[] {
  const grammars = grammarArguments(request);
  const encode = (message: Message): ResponseInputItem[] => {
    if (message.role === "assistant") return encodeAnswer(message.content, grammars);
    if (message.role === "toolResult") return [encodeResult(message, grammars.has(message.toolName))];
    return [{ role: "user", content: blocksOf(message.content).map(encodeInput) }];
  };
  return request.encoded.encode(request.messages, grammars, (part) => part.flatMap(encode));
}

function encodeInput(block: InputContent): ResponseInputText | ResponseInputImage {
  if (block.type === "text") return { type: "input_text", text: block.text };
  return { type: "input_image", detail: "auto", image_url: dataUrlOf(block) };
}

function encodeResult(result: ToolResultMessage, isCustom: boolean): ResponseInputItem {
  const output = hasImage(result) ? result.content.map(encodeInput) : textOf(result.content);
  const fields = { call_id: splitCallId(result.toolCallId).callId, output };
  return isCustom ? { type: "custom_tool_call_output", ...fields } : { type: "function_call_output", ...fields };
}

/** OpenAI checks that reasoning and the item that it led to come as a pair, so an id goes only with its reasoning. */
function encodeAnswer(content: AssistantContent[], grammars: Map<string, string>): ResponseInputItem[] {
  const blocks = content.slice(0, content.findLastIndex(({ type }) => type !== "thinking") + 1);
  const reasoning = blocks.map((block) => (block.type === "thinking" ? reasoningItem(block.thinkingSignature) : null));
  const keepIds = reasoning.some(Boolean) && !reasoning.includes(undefined);
  return blocks.flatMap((block, index) => {
    if (block.type === "thinking") return (keepIds && reasoning[index]) || [];
    return block.type === "text" ? encodeText(block, keepIds) : encodeCall(block, keepIds, grammars.get(block.name));
  });
}

function encodeText({ text, textSignature }: TextContent, keepId: boolean): ResponseInputItem {
  const { id, phase } = messageOrigin(textSignature);
  if (!keepId || !id) return { type: "message", role: "assistant", phase, content: text };
  const content = [{ type: "output_text" as const, text, annotations: [] }];
  return { type: "message", role: "assistant", id, phase, status: "completed", content };
}

function encodeCall(call: ToolCall, keepId: boolean, textArgument: string | undefined): ResponseInputItem {
  const { callId, itemId } = splitCallId(call.id);
  // An id's prefix must fit the item's type, which changes if the tool gains or loses its grammar.
  const id = keepId && itemId?.startsWith("ctc") === (textArgument !== undefined) ? itemId : undefined;
  const common = { id, call_id: callId, name: call.name, namespace: call.namespace };
  if (textArgument) return { type: "custom_tool_call", ...common, input: String(call.arguments[textArgument] ?? "") };
  return { type: "function_call", ...common, arguments: JSON.stringify(call.arguments), status: "completed" };
}
