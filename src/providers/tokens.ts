// Rough token counts, for decisions that must be made before a provider has counted anything.

import { isJsonObject } from "../platform/json-file.ts";
import type { AssistantContent, InputContent, Message, ToolDeclaration } from "./messages.ts";

export const CHARACTERS_PER_TOKEN = 4;
/** About what vendors charge for an image that fills their size limit. */
const IMAGE_TOKENS = 1_200;

export function estimateTextTokens(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

export function estimateContentTokens(content: string | readonly (InputContent | AssistantContent)[]): number {
  if (typeof content === "string") return estimateTextTokens(content);
  return content.reduce((total, block) => total + estimateBlockTokens(block), 0);
}

export function estimateMessageTokens({ content }: Pick<Message, "content">): number {
  return estimateContentTokens(content);
}

/** What a request holds beside its history. */
export function estimatePromptTokens(systemPrompt: string, tools: readonly ToolDeclaration[]): number {
  return tools.reduce(
    (total, { name, description, parameters }) =>
      total + estimateTextTokens(name) + estimateTextTokens(description) + estimateJsonTokens(parameters),
    estimateTextTokens(systemPrompt),
  );
}

function estimateBlockTokens(block: InputContent | AssistantContent): number {
  switch (block.type) {
    case "text":
      return estimateTextTokens(block.text);
    case "thinking":
      return estimateTextTokens(block.thinking);
    case "image":
      return IMAGE_TOKENS;
    case "toolCall":
      return estimateTextTokens(block.name) + estimateJsonTokens(block.arguments);
  }
}

/** Every request counts the same schemas and arguments again. An entry lives as long as its object does. */
const jsonTokens = new WeakMap<object, number>();

function estimateJsonTokens(value: object): number {
  if (!isJsonObject(value)) return 0;
  return jsonTokens.getOrInsertComputed(value, () => Math.ceil(jsonLength(value) / CHARACTERS_PER_TOKEN));
}

/** Close to the length of the value's JSON, without the cost of writing it. */
function jsonLength(value: unknown): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return String(value).length;
  if (Array.isArray(value)) return value.reduce((total: number, item) => total + jsonLength(item) + 1, 1);
  let length = 1;
  for (const key in value) length += key.length + jsonLength(Reflect.get(value, key)) + 4;
  return length;
}
