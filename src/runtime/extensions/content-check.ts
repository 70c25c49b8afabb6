// What an extension puts in a session is sent with every later request, so a wrong shape is refused at the door.

import { UserError } from "../../platform/errors.ts";
import { isJsonObject } from "../../platform/json-file.ts";
import { type InputContent, textBlock } from "../../providers/messages.ts";
import type { AgentMessage } from "../session/messages.ts";
import type { CustomMessageDraft, SendMessageOptions, UserContent } from "./api/messages.ts";

export function checkContent(content: unknown): InputContent[] {
  if (typeof content === "string") return [textBlock(content)];
  if (Array.isArray(content) && content.every(isInputContent)) return content;
  throw new UserError('content must be a list of { type: "text", text } and { type: "image", data, mimeType } blocks.');
}

export function checkUserContent(content: unknown): UserContent {
  return typeof content === "string" ? content : checkContent(content);
}

export function checkMessageDraft(message: CustomMessageDraft, options?: SendMessageOptions): CustomMessageDraft {
  if (typeof message.customType !== "string") throw new UserError("A custom message needs a customType.");
  const hidden = options?.excludeFromContext && { excludeFromContext: true };
  return { ...message, ...hidden, content: checkUserContent(message.content), display: message.display === true };
}

export function checkReplacement(original: AgentMessage, replacement: AgentMessage): AgentMessage {
  if (replacement.role !== original.role)
    throw new UserError(`The replacement must be a ${original.role} message too.`);
  if (replacement.role === "user" || replacement.role === "custom") checkUserContent(replacement.content);
  if (replacement.role === "toolResult") return { ...replacement, content: checkContent(replacement.content) };
  if (replacement.role === "assistant" && !(Array.isArray(replacement.content) && replacement.usage)) {
    throw new UserError("An assistant message needs its usage and a list of blocks. Start from { ...event.message }.");
  }
  return replacement;
}

export function checkMessages(messages: AgentMessage[]): AgentMessage[] {
  if (Array.isArray(messages) && messages.every((message) => typeof message?.role === "string")) return messages;
  throw new UserError("messages must be a list of messages, each with a role.");
}

export function checkPaths(paths: string | string[] | undefined): string[] {
  const list = [paths ?? []].flat();
  if (list.every((path) => typeof path === "string")) return list;
  throw new UserError("skillPaths, promptPaths and themePaths must be lists of paths.");
}

function isInputContent(block: unknown): block is InputContent {
  if (!isJsonObject(block)) return false;
  if (block.type === "text") return typeof block.text === "string";
  return block.type === "image" && typeof block.data === "string" && typeof block.mimeType === "string";
}
