// The one gate before every request. Bad history is sent again on every turn, so a single rejection would end a
// session for good. The same history always gives the same result, which keeps prompt caches warm.

import {
  type AssistantContent,
  type AssistantMessage,
  hasImage,
  type Message,
  type ToolCall,
  type ToolResultMessage,
  textBlock,
} from "../messages.ts";
import type { Model } from "../model.ts";
import { estimateMessageTokens } from "../tokens.ts";
import { continues, EncodedHistory } from "./encoded-history.ts";
import { hasText, repairInput, wellFormedArguments } from "./repair-content.ts";
import { claimToolId } from "./tool-ids.ts";

const INTERRUPTED = "This call was interrupted before it gave a result. It may or may not have taken effect.";
const NO_OUTPUT = "(no output)";
const OPENING = "(The conversation so far.)";
/** What most wires accept as a tool's name, and as the id of a call. */
const IDENTIFIER = /^[\w-]{1,64}$/;

interface Target {
  model: Model;
  toolIdPattern?: RegExp;
  /** The model's answers from before this time go without their thinking. */
  thinkingValidFrom?: number;
}

/** With the facts that would otherwise take another pass over every message. */
interface RepairedHistory {
  messages: readonly Message[];
  tokens: number;
  hasImages: boolean;
}

const NO_HISTORY: RepairedHistory = { messages: [], tokens: 0, hasImages: false };

interface Settled {
  target: Target;
  source: readonly Message[];
  repaired: RepairedHistory;
  ids: Set<string>;
  /** Said for the user, if the history starts with an answer. */
  opening: Message;
}

/** Remembers its work on the last history, so a conversation that keeps one gate pays only for what it has added. */
export class HistoryGate {
  /** It knows messages by their identity, and each target gets new ones. */
  readonly encoded = new EncodedHistory();
  /** What came before the last answer. Nothing that is added later can change how it is repaired. */
  #settled: Settled | undefined;

  /**
   * A history that the target will accept: it opens with the user, no message is empty, and each tool call is
   * followed at once by its one result. Thinking and signatures are left only where this same model made them.
   */
  repair(history: readonly Message[], target: Target): RepairedHistory {
    if (!this.#settled || !isSameTarget(this.#settled.target, target) || !continues(history, this.#settled.source)) {
      const opening: Message = { role: "user", content: [textBlock(OPENING)], timestamp: 0 };
      this.#settled = { target, source: [], repaired: NO_HISTORY, ids: new Set(), opening };
    }
    const settled = this.#settled;
    const lastAnswer = Math.max(history.findLastIndex(isAnswer), 0);
    const added = repairMessages(history.slice(settled.source.length, lastAnswer), target, settled.ids);
    settled.repaired = extended(settled.repaired, added);
    settled.source = history.slice(0, lastAnswer);

    const unsettled = repairMessages(history.slice(lastAnswer), target, settled.ids);
    for (const message of unsettled) if (message.role === "toolResult") settled.ids.delete(message.toolCallId);
    const repaired = extended(settled.repaired, unsettled);
    if (!isAnswer(repaired.messages[0])) return repaired;
    return { ...repaired, messages: [settled.opening, ...repaired.messages] };
  }
}

function extended({ messages, tokens, hasImages }: RepairedHistory, added: Message[]): RepairedHistory {
  return {
    messages: messages.concat(added),
    tokens: added.reduce((total, message) => total + estimateMessageTokens(message), tokens),
    hasImages: hasImages || added.some(hasImage),
  };
}

function isSameTarget(a: Target, b: Target): boolean {
  return a.model === b.model && a.toolIdPattern === b.toolIdPattern && a.thinkingValidFrom === b.thinkingValidFrom;
}

function isAnswer(message: Message | undefined): boolean {
  return message?.role === "assistant";
}

function repairMessages(messages: readonly Message[], target: Target, ids: Set<string>): Message[] {
  const repaired: Message[] = [];
  messages.forEach((message, index) => {
    if (message.role === "user") {
      const content = repairInput(message.content, target.model);
      if (content.length > 0) repaired.push({ role: "user", content, timestamp: message.timestamp });
    } else if (message.role === "assistant" && isFinished(message)) {
      repaired.push(...repairAnswer(message, resultsAfter(messages, index), target, ids));
    }
  });
  return repaired;
}

function isFinished({ stopReason }: AssistantMessage): boolean {
  return stopReason !== "error" && stopReason !== "aborted" && stopReason !== "pending";
}

/** The results between an answer and the next one, wherever the user spoke among them. */
function resultsAfter(history: readonly Message[], answerIndex: number): ToolResultMessage[] {
  const results: ToolResultMessage[] = [];
  for (let index = answerIndex + 1; index < history.length; index++) {
    const message = history[index];
    if (message?.role === "assistant") break;
    if (message?.role === "toolResult") results.push(message);
  }
  return results;
}

/** The answer, then a result for each of its calls; nothing if it says nothing. */
function repairAnswer(
  answer: AssistantMessage,
  results: ToolResultMessage[],
  target: Target,
  ids: Set<string>,
): Message[] {
  const { model, toolIdPattern = IDENTIFIER, thinkingValidFrom = 0 } = target;
  const { provider, api, usage, stopReason, timestamp } = answer;
  const isStale = timestamp < thinkingValidFrom;
  const isOwn = provider === model.provider && api === model.api && answer.model === model.id && !isStale;
  const content: AssistantContent[] = [];
  const messages: Message[] = [
    { role: "assistant", content, provider, api, model: answer.model, usage, stopReason, timestamp },
  ];
  let hasSpoken = false;
  for (const block of answer.content) {
    if (block.type === "toolCall") {
      // A model's own ids are trusted to suit its wire.
      const call = repairCall(block, claimToolId(block.id, isOwn || toolIdPattern.test(block.id), ids), isOwn);
      content.push(call);
      messages.push(repairResult(call, takeResult(results, block.id), model));
    } else if (block.type === "thinking" && isOwn) {
      content.push({ ...block, thinking: block.thinking.toWellFormed() });
    } else if (block.type === "text") {
      const textSignature = isOwn ? block.textSignature : undefined;
      hasSpoken ||= hasText(block);
      if (textSignature || hasText(block))
        content.push({ type: "text", text: block.text.toWellFormed(), textSignature });
    }
  }
  return hasSpoken || messages.length > 1 ? messages : [];
}

/** Removes it, since a stored answer may have two calls with one id. */
function takeResult(results: ToolResultMessage[], callId: string): ToolResultMessage | undefined {
  if (results[0]?.toolCallId === callId) return results.shift();
  const index = results.findIndex(({ toolCallId }) => toolCallId === callId);
  return index < 0 ? undefined : results.splice(index, 1)[0];
}

function repairCall(call: ToolCall, id: string, isOwn: boolean): ToolCall {
  return {
    type: "toolCall",
    id,
    // A model can make up a name that its own provider then refuses to be told of.
    name: IDENTIFIER.test(call.name) ? call.name : call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    arguments: wellFormedArguments(call.arguments),
    thoughtSignature: isOwn ? call.thoughtSignature : undefined,
    namespace: isOwn ? call.namespace : undefined,
  };
}

function repairResult(call: ToolCall, result: ToolResultMessage | undefined, model: Model): ToolResultMessage {
  const content = repairInput(result?.content ?? INTERRUPTED, model);
  return {
    role: "toolResult",
    toolCallId: call.id,
    toolName: call.name,
    content: content.length > 0 ? content : [textBlock(NO_OUTPUT)],
    isError: result ? result.isError : true,
    timestamp: result?.timestamp ?? 0,
  };
}
