// Checks the records of a session file. A schema library would copy each one, which doubles the time and the
// memory of opening a long session, so they are checked and completed in place.

import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import { textBlock } from "../../../providers/messages.ts";
import type { SessionEntry, SessionHeader } from "../entries.ts";

/** The fields that must be strings, by entry type, message role and block type. Unknown kinds pass. */
const TEXT_FIELDS = new Map<unknown, readonly string[]>([
  ["model_change", ["provider", "modelId"]],
  ["thinking_level_change", ["thinkingLevel"]],
  ["compaction", ["summary"]],
  ["context_edit", ["targetId"]],
  ["custom", ["customType"]],
  ["custom_message", ["customType"]],
  ["label", ["targetId"]],
  ["toolResult", ["toolCallId"]],
  ["bashExecution", ["command", "output"]],
  ["branchSummary", ["summary"]],
  ["compactionSummary", ["summary"]],
  ["text", ["text"]],
  ["image", ["data", "mimeType"]],
  ["thinking", ["thinking"]],
  ["toolCall", ["id", "name"]],
]);

const TOKEN_FIELDS = ["input", "output", "cacheRead", "cacheWrite", "totalTokens"];
const COST_FIELDS = ["input", "output", "cacheRead", "cacheWrite", "total"];
const NO_TIME = new Date(0).toISOString();

/** The header in today's spelling, whichever version wrote it; undefined if the record is not one. */
export function toHeader(record: unknown): SessionHeader | undefined {
  if (!isJsonObject(record) || record.type !== "session" || typeof record.id !== "string") return undefined;
  const { createdAt, ...fields } = record;
  return {
    ...fields,
    type: "session",
    id: record.id,
    timestamp: [record.timestamp, createdAt].find((time) => typeof time === "string") ?? NO_TIME,
    cwd: typeof record.cwd === "string" ? record.cwd : "",
  };
}

/** Whether the record can be used as an entry. What a writer may leave out is filled in. */
export function completeEntry(record: JsonObject): record is JsonObject & SessionEntry {
  if (typeof record.type !== "string" || record.type === "session" || typeof record.id !== "string") return false;
  if (typeof record.timestamp !== "string") record.timestamp = NO_TIME;
  return hasTextFields(record, record.type) && completeFields(record);
}

function completeFields(entry: JsonObject): boolean {
  if (entry.usage !== undefined || entry.type === "usage") completeUsage(entry);
  switch (entry.type) {
    case "message":
      return completeMessage(entry.message);
    case "custom_message":
      return completeContent(entry);
    case "compaction":
      return entry.systemMessage === undefined || completeMessage(entry.systemMessage);
    case "context_edit":
      return entry.replacement === null || (isJsonObject(entry.replacement) && completeContent(entry.replacement));
    case "context_compaction":
      return isListOfObjects(entry.deletedTargets);
    case "label":
      return typeof (entry.label ?? "") === "string";
    case "session_info":
      return typeof (entry.name ?? "") === "string";
    case "branch_summary":
      return typeof (entry.summary ?? "") === "string";
    default:
      return true;
  }
}

function completeMessage(message: unknown): boolean {
  if (!isJsonObject(message) || typeof message.role !== "string") return false;
  if (message.role === "hookMessage") message.role = "custom";
  if (!hasTextFields(message, message.role)) return false;
  if (message.usage !== undefined || message.role === "assistant") completeUsage(message);
  switch (message.role) {
    case "assistant":
    case "toolResult":
      if (typeof message.content === "string") message.content = [textBlock(message.content)];
      return completeContent(message);
    case "system":
      return [message.toolsAdded ?? [], message.toolsRemoved ?? []].every(isListOfObjects) && completeContent(message);
    case "user":
    case "custom":
      return completeContent(message);
    default:
      return true;
  }
}

function completeContent(owner: JsonObject): boolean {
  owner.content ??= [];
  return typeof owner.content === "string" || (Array.isArray(owner.content) && owner.content.every(completeBlock));
}

function completeBlock(block: unknown): boolean {
  if (!isJsonObject(block)) return false;
  if (block.type === "toolCall" && !isJsonObject(block.arguments)) block.arguments = {};
  return hasTextFields(block, block.type);
}

function completeUsage(owner: JsonObject): void {
  const usage = isJsonObject(owner.usage) ? owner.usage : {};
  const cost = isJsonObject(usage.cost) ? usage.cost : {};
  for (const field of TOKEN_FIELDS) if (typeof usage[field] !== "number") usage[field] = 0;
  for (const field of COST_FIELDS) if (typeof cost[field] !== "number") cost[field] = 0;
  usage.cost = cost;
  owner.usage = usage;
}

function hasTextFields(record: JsonObject, kind: unknown): boolean {
  return TEXT_FIELDS.get(kind)?.every((field) => typeof record[field] === "string") ?? true;
}

function isListOfObjects(value: unknown): boolean {
  return Array.isArray(value) && value.every(isJsonObject);
}
