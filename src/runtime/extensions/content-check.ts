// What an extension puts in a session is sent with every later request, so a wrong shape is refused at the door.

import { UserError } from "../../platform/errors.ts";
import { isJsonObject } from "../../platform/json-file.ts";
import { type InputContent, textBlock } from "../../providers/messages.ts";
import type { CustomMessageDraft, UserContent } from "./api/messages.ts";

export function checkContent(content: unknown): InputContent[] {
  if (typeof content === "string") return [textBlock(content)];
  if (Array.isArray(content) && content.every(isInputContent)) return content;
  throw new UserError('content must be a list of { type: "text", text } and { type: "image", data, mimeType } blocks.');
}

export function checkUserContent(content: unknown): UserContent {
  return typeof content === "string" ? content : checkContent(content);
}

export function checkMessageDraft(message: CustomMessageDraft): CustomMessageDraft {
  if (typeof message.customType !== "string") throw new UserError("A custom message needs a customType.");
  return { ...message, content: checkUserContent(message.content), display: message.display === true };
}

function isInputContent(block: unknown): block is InputContent {
  if (!isJsonObject(block)) return false;
  if (block.type === "text") return typeof block.text === "string";
  return block.type === "image" && typeof block.data === "string" && typeof block.mimeType === "string";
}
