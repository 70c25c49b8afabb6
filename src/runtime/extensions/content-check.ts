// What an extension puts in a session is sent with every later request, so a wrong shape is refused at the door.

import { UserError } from "../../platform/errors.ts";
import { isJsonObject } from "../../platform/json-file.ts";
import { emptyUsage, type InputContent, textBlock, type Usage } from "../../providers/messages.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { CustomMessageDraft, SendMessageOptions, UserContent } from "./api/messages.ts";

const ROLES_WITH_CONTENT = new Set(["system", "user", "assistant", "toolResult", "custom"]);
const INPUT_BLOCKS = { text: ["text"], image: ["data", "mimeType"] };
const ANSWER_BLOCKS = { text: ["text"], thinking: ["thinking"], toolCall: ["id", "name"] };

export function checkContent(content: unknown): InputContent[] {
  if (typeof content === "string") return [textBlock(content)];
  if (Array.isArray(content) && content.every((block) => isBlock(block, INPUT_BLOCKS))) return content;
  throw new UserError('content must be a list of { type: "text", text } and { type: "image", data, mimeType } blocks.');
}

export function checkUserContent(content: unknown): UserContent {
  return typeof content === "string" ? content : checkContent(content);
}

export function checkMessageDraft(message: CustomMessageDraft, options?: SendMessageOptions): CustomMessageDraft {
  if (typeof message.customType !== "string") throw new UserError("A custom message needs a customType.");
  checkStorable(message.details);
  const hidden = options?.excludeFromContext && { excludeFromContext: true };
  return { ...message, ...hidden, content: checkUserContent(message.content), display: message.display === true };
}

export function checkReplacement(original: AgentMessage, replacement: AgentMessage): AgentMessage {
  if (replacement.role !== original.role)
    throw new UserError(`The replacement must be a ${original.role} message too.`);
  checkStorable(replacement);
  if (replacement.role === "toolResult") return { ...replacement, content: checkContent(replacement.content) };
  if (replacement.role === "assistant") {
    if (replacement.usage && isListOf(replacement.content, (block) => isBlock(block, ANSWER_BLOCKS)))
      return replacement;
    throw new UserError("An assistant message needs its usage and a list of blocks. Start from { ...event.message }.");
  }
  if (ROLES_WITH_CONTENT.has(replacement.role)) checkUserContent(Reflect.get(replacement, "content"));
  return replacement;
}

export function checkMessages(messages: AgentMessage[]): AgentMessage[] {
  if (isListOf(messages, isMessage)) return messages;
  throw new UserError("messages must be a list of messages, each with a role and its content.");
}

/** Throws for what a session's file cannot hold, such as a cycle or a BigInt. */
export function checkStorable(value: unknown): void {
  JSON.stringify(value);
}

/** The session's totals add up every figure, so one that is left out counts as zero. */
export function completeUsage(usage: Partial<Usage>): Usage {
  const zero = emptyUsage();
  return { ...zero, ...usage, cost: { ...zero.cost, ...usage.cost } };
}

export function checkPaths(earlier: string[] | undefined, added: string | string[] | undefined): string[] {
  const list = [earlier ?? [], added ?? []].flat();
  if (list.every((path) => typeof path === "string")) return list;
  throw new UserError("skillPaths, promptPaths and themePaths must be lists of paths.");
}

function isListOf(list: unknown, isItem: (item: unknown) => boolean): boolean {
  return Array.isArray(list) && list.every(isItem);
}

/** Loose about the kinds of block, since a stored session may hold those of a later version. */
function isMessage(message: unknown): boolean {
  if (!isJsonObject(message) || typeof message.role !== "string") return false;
  const { role, content } = message;
  return !ROLES_WITH_CONTENT.has(role) || typeof content === "string" || isListOf(content, isJsonObject);
}

/** Whether it is a block of one of these types, with the texts that its type needs. */
function isBlock(block: unknown, types: Record<string, string[]>): boolean {
  return isJsonObject(block) && types[String(block.type)]?.every((key) => typeof block[key] === "string") === true;
}
