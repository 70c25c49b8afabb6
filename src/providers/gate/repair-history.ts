// The one gate before every request. Bad history is sent again on every turn, so a single rejection would end a
// session for good. The same history always gives the same result, which keeps prompt caches warm.

import {
  type AssistantContent,
  type AssistantMessage,
  type Message,
  type ToolCall,
  type ToolResultMessage,
  textBlock,
} from "../messages.ts";
import type { Model } from "../model.ts";
import { estimateMessageTokens } from "../tokens.ts";
import { hasImage } from "./images.ts";
import { hasText, repairInput, wellFormedArguments } from "./repair-content.ts";
import { ToolIds } from "./tool-ids.ts";

const INTERRUPTED = "This call was interrupted before it gave a result. It may or may not have taken effect.";
const NO_OUTPUT = "(no output)";
const OPENING = "(The conversation so far.)";
const TOOL_NAME = /^[\w-]{1,64}$/;

export interface Target {
  model: Model;
  toolIdPattern: RegExp;
  /** The model's answers from before this time go without their thinking. */
  thinkingValidFrom?: number;
}

/** With the facts that would otherwise take another pass over every message. */
export interface RepairedHistory {
  messages: readonly Message[];
  tokens: number;
  hasImages: boolean;
}

const NO_HISTORY: RepairedHistory = { messages: [], tokens: 0, hasImages: false };

/** What came before a history's last answer. Nothing that is added later can change how it is repaired. */
interface Settled {
  target: Target;
  source: readonly Message[];
  repaired: RepairedHistory;
  ids: ToolIds;
}

/** Remembers its work on the last history, so a conversation that keeps one gate pays only for what it has added. */
export class HistoryGate {
  #settled: Settled | undefined;

  /**
   * A history that the target will accept: it opens with the user, no message is empty, and each tool call is
   * followed at once by its one result. Thinking and signatures are left only where this same model made them.
   */
  repair(history: readonly Message[], target: Target): RepairedHistory {
    const settled = this.#settledFor(history, target);
    const lastAnswer = Math.max(history.findLastIndex(isAnswer), 0);
    const added = repairMessages(history.slice(settled.source.length, lastAnswer), target, settled.ids);
    settled.repaired = extended(settled.repaired, added);
    settled.source = history.slice(0, lastAnswer);

    const repaired = extended(settled.repaired, repairMessages(history.slice(lastAnswer), target, settled.ids.copy()));
    if (repaired.messages[0]?.role !== "assistant") return repaired;
    return {
      ...repaired,
      messages: [{ role: "user", content: [textBlock(OPENING)], timestamp: 0 }, ...repaired.messages],
    };
  }

  #settledFor(history: readonly Message[], target: Target): Settled {
    if (!this.#settled || !continues(this.#settled, history, target)) {
      this.#settled = { target, source: [], repaired: NO_HISTORY, ids: new ToolIds(target.toolIdPattern) };
    }
    return this.#settled;
  }
}

function extended({ messages, tokens, hasImages }: RepairedHistory, added: Message[]): RepairedHistory {
  return {
    messages: messages.concat(added),
    tokens: added.reduce((total, message) => total + estimateMessageTokens(message), tokens),
    hasImages: hasImages || added.some(hasImage),
  };
}

function continues({ source, target: earlier }: Settled, history: readonly Message[], target: Target): boolean {
  return (
    earlier.model === target.model &&
    earlier.toolIdPattern === target.toolIdPattern &&
    earlier.thinkingValidFrom === target.thinkingValidFrom &&
    isAnswer(history[source.length]) &&
    source.every((message, index) => message === history[index])
  );
}

function isAnswer(message: Message | undefined): boolean {
  return message?.role === "assistant";
}

function repairMessages(
  messages: readonly Message[],
  { model, thinkingValidFrom = 0 }: Target,
  ids: ToolIds,
): Message[] {
  const repaired: Message[] = [];
  messages.forEach((message, index) => {
    if (message.role === "user") {
      const content = repairInput(message.content, model);
      if (content.length > 0) repaired.push({ role: "user", content, timestamp: message.timestamp });
    } else if (message.role === "assistant" && isFinished(message)) {
      const isStale = message.timestamp < thinkingValidFrom;
      const isOwn = isFrom(model, message) && !isStale;
      repaired.push(...repairAnswer(message, resultsAfter(messages, index), model, ids, isOwn));
    }
  });
  return repaired;
}

function isFrom({ provider, api, id }: Model, answer: AssistantMessage): boolean {
  return answer.provider === provider && answer.api === api && answer.model === id;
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
  model: Model,
  ids: ToolIds,
  isOwn: boolean,
): Message[] {
  const { provider, api, usage, stopReason, timestamp } = answer;
  const content: AssistantContent[] = [];
  const messages: Message[] = [
    { role: "assistant", content, provider, api, model: answer.model, usage, stopReason, timestamp },
  ];
  let hasSpoken = false;
  for (const block of answer.content) {
    if (block.type === "toolCall") {
      const call = repairCall(block, ids.assign(block.id, isOwn), isOwn);
      content.push(call);
      messages.push(repairResult(call, takeResult(results, block.id), model));
    } else if (block.type === "thinking") {
      if (isOwn)
        content.push(block.thinking.isWellFormed() ? block : { ...block, thinking: block.thinking.toWellFormed() });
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
    name: TOOL_NAME.test(call.name) ? call.name : call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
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
