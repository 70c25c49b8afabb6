import { type AssistantContent, dataUrlOf, type InputContent, type ToolCall, textOf } from "../../messages.ts";
import { grammarArguments } from "../constrained-tools.ts";
import { arrange, type Entry } from "../turns.ts";
import type { WireRequest } from "../wire.ts";
import type { Part, WireMessage, WireToolCall } from "./format.ts";
import { replayFields } from "./reasoning.ts";

export function encodeHistory(request: WireRequest, richContent: boolean): WireMessage[] {
  const { compat, model } = request;
  // How a call is written depends on the grammars, which come and go with their tools.
  const grammars = grammarArguments(request);

  const encodeAnswer = (blocks: AssistantContent[]): WireMessage => {
    const text = textOf(blocks);
    const calls = blocks.filter((block) => block.type === "toolCall");
    const thinking = blocks.filter((block) => block.type === "thinking");
    const empty = compat.requiresNonNullAssistantContent ? "" : null;
    const message: WireMessage = { role: "assistant", content: text || empty };
    if (calls.length > 0) message.tool_calls = calls.map((call) => encodeCall(call, grammars.get(call.name)));
    if (thinking.length > 0) {
      const thought = thinking.map((block) => block.thinking).join("");
      const signature = thinking.findLast((block) => block.thinkingSignature)?.thinkingSignature;
      if (compat.requiresThinkingAsText) message.content = `${thought}\n\n${text}`.trim();
      else if (richContent) message.content = withThinkingPart(thought, text);
      else Object.assign(message, replayFields(thought, signature));
    }
    if (compat.requiresReasoningContentOnAssistantMessages && model.reasoning) message.reasoning_content ??= "";
    return message;
  };

  const encode = (entry: Entry): WireMessage => {
    if (entry.role === "assistant") return encodeAnswer(entry.content);
    const content = encodeContent(entry.content);
    if (entry.role === "user") return { role: "user", content };
    const name = compat.requiresToolResultName ? entry.toolName : undefined;
    return { role: "tool", tool_call_id: entry.toolCallId, name, content };
  };

  const rules = { holdsImages: () => richContent, needsBridge: compat.requiresAssistantAfterToolResult };
  return request.encoded.encode(request.messages, grammars, (part) => arrange(part, rules).map(encode));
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

function withThinkingPart(thought: string, text: string): Part[] {
  const part: Part = { type: "thinking", thinking: [{ type: "text", text: thought }] };
  return text ? [part, { type: "text", text }] : [part];
}

function encodeCall({ id, name, arguments: args, thoughtSignature }: ToolCall, textArgument?: string): WireToolCall {
  if (textArgument) return { id, type: "custom", custom: { name, input: String(args[textArgument] ?? "") } };
  const call: WireToolCall = { id, type: "function", function: { name, arguments: JSON.stringify(args) } };
  return thoughtSignature ? { ...call, extra_content: { google: { thought_signature: thoughtSignature } } } : call;
}
