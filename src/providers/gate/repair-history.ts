// The one gate before every request. Bad history is sent again on every turn, so a single rejection would end a
// session for good. The same history always gives the same result, which keeps prompt caches warm.

import {
  type AssistantContent,
  type AssistantMessage,
  type Message,
  type ToolCall,
  type ToolResultMessage,
  textBlock,
  type UserMessage,
} from "../messages.ts";
import type { Model } from "../model.ts";
import { repairInput, wellFormedArguments } from "./repair-content.ts";
import { ToolIds } from "./tool-ids.ts";

const INTERRUPTED = "This call was interrupted before it gave a result. It may or may not have taken effect.";
const NO_OUTPUT = "(no output)";
const OPENING = "(The conversation so far.)";
const TOOL_NAME = /^[\w-]{1,64}$/;

/**
 * A copy of `history` that `model` will accept: it opens with the user, no message is empty, and each tool call is
 * followed at once by its one result. Thinking and signatures are left only where this same model made them.
 */
export function repairHistory(history: readonly Message[], model: Model, toolIdPattern: RegExp): Message[] {
  const ids = new ToolIds(toolIdPattern);
  const repaired = splitAtAnswers(history).flatMap((exchange) => repairExchange(exchange, model, ids));
  if (repaired[0]?.role === "assistant") repaired.unshift({ role: "user", content: OPENING, timestamp: 0 });
  return repaired;
}

/** An assistant message, and everything up to the next one. */
interface Exchange {
  answer?: AssistantMessage;
  results: ToolResultMessage[];
  prompts: UserMessage[];
}

function splitAtAnswers(history: readonly Message[]): Exchange[] {
  let current: Exchange = { results: [], prompts: [] };
  const exchanges = [current];
  for (const message of history) {
    if (message.role === "user") current.prompts.push(message);
    else if (message.role === "toolResult") current.results.push(message);
    else if (message.role === "assistant") {
      current = { answer: message, results: [], prompts: [] };
      exchanges.push(current);
    }
  }
  return exchanges;
}

function repairExchange({ answer, results, prompts }: Exchange, model: Model, ids: ToolIds): Message[] {
  const messages = answer && isFinished(answer) ? repairAnswer(answer, results, model, ids) : [];
  for (const prompt of prompts) {
    const content = repairInput(prompt.content, model);
    if (content.length > 0) messages.push({ role: "user", content, timestamp: prompt.timestamp });
  }
  return messages;
}

function isFinished({ stopReason }: AssistantMessage): boolean {
  return stopReason !== "error" && stopReason !== "aborted" && stopReason !== "pending";
}

function repairAnswer(answer: AssistantMessage, results: ToolResultMessage[], model: Model, ids: ToolIds): Message[] {
  const isOwn = answer.provider === model.provider && answer.api === model.api && answer.model === model.id;
  const content: AssistantContent[] = [];
  const paired: ToolResultMessage[] = [];
  for (const block of answer.content) {
    if (block.type === "toolCall") {
      const call = repairCall(block, ids.assign(block.id, isOwn), isOwn);
      content.push(call);
      paired.push(repairResult(call, takeResult(results, block.id), model));
    } else if (block.type === "thinking") {
      if (isOwn) content.push({ ...block, thinking: block.thinking.toWellFormed() });
    } else if (block.type === "text") {
      const textSignature = isOwn ? block.textSignature : undefined;
      if (textSignature || /\S/.test(block.text))
        content.push({ type: "text", text: block.text.toWellFormed(), textSignature });
    }
  }
  const saysSomething = paired.length > 0 || content.some((block) => block.type === "text" && /\S/.test(block.text));
  return saysSomething ? [{ ...answer, content }, ...paired] : [];
}

/** Removes it, since a stored answer may have two calls with one id. */
function takeResult(results: ToolResultMessage[], callId: string): ToolResultMessage | undefined {
  const index = results.findIndex(({ toolCallId }) => toolCallId === callId);
  return index < 0 ? undefined : results.splice(index, 1)[0];
}

function repairCall(call: ToolCall, id: string, isOwn: boolean): ToolCall {
  // A model can make up a name that its own provider then refuses to be told of.
  const name = TOOL_NAME.test(call.name) ? call.name : call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  const repaired: ToolCall = { type: "toolCall", id, name, arguments: wellFormedArguments(call.arguments) };
  return isOwn ? { ...repaired, thoughtSignature: call.thoughtSignature, namespace: call.namespace } : repaired;
}

function repairResult(call: ToolCall, result: ToolResultMessage | undefined, model: Model): ToolResultMessage {
  const content = repairInput(result?.content ?? INTERRUPTED, model);
  return {
    role: "toolResult",
    toolCallId: call.id,
    toolName: call.name,
    content: content.length > 0 ? content : [textBlock(NO_OUTPUT)],
    isError: result?.isError ?? true,
    timestamp: result?.timestamp ?? 0,
  };
}
