// A conversation as plain text: what compaction deletes from, what a summarizer reads, and what history:// shows.

import { type AssistantMessage, blocksOf, type ToolCall, textOf, toolCallsOf } from "../../providers/messages.ts";
import { type AgentMessage, toLlmMessage } from "./messages.ts";

export const LABELS = {
  user: "[User]: ",
  assistant: "[Assistant]: ",
  thinking: "[Assistant thinking]: ",
  calls: "[Assistant tool calls]: ",
  result: "[Tool result]: ",
  summary: "[Summary]: ",
  /** Sent in the user's role, but not the user's words: an extension's message, or the output of `!`. */
  context: "[Context]: ",
} as const;

export type Speaker = keyof typeof LABELS;

export interface Passage {
  speaker: Speaker;
  text: string;
}

const STRUCTURE = new RegExp(
  `^ *(?:${Object.values(LABELS).map(RegExp.escape).join("|")}|\\(filtered \\d+ lines\\)$|</?summary>)`,
);

/** Moves a line that imitates the transcript's own structure one space to the right, so that it cannot pass for it. */
export function escapeLine(line: string): string {
  return STRUCTURE.test(line) ? ` ${line}` : line;
}

export function unescapeLine(line: string): string {
  return line.startsWith(" ") && STRUCTURE.test(line) ? line.slice(1) : line;
}

/** What the model was shown of a message. Thinking is left out, since models refuse a request that quotes it. */
export function passagesOf(message: AgentMessage): Passage[] {
  if (message.role === "branchSummary" || message.role === "compactionSummary")
    return [{ speaker: "summary", text: message.summary }];
  const sent = toLlmMessage(message);
  if (!sent) return [];
  if (sent.role === "assistant") return assistantPassages(sent);
  const text = blocksOf(sent.content)
    .map((block) => (block.type === "text" ? block.text : "[image]"))
    .join("\n");
  if (sent.role === "toolResult") return [{ speaker: "result", text }];
  return [{ speaker: message.role === "user" ? "user" : "context", text }];
}

export function formatPassage({ speaker, text }: Passage): string {
  return LABELS[speaker] + text.replace(/(?<=\n)[^\n]+/g, escapeLine);
}

export function serializeConversation(messages: readonly AgentMessage[]): string {
  return messages.flatMap(passagesOf).map(formatPassage).join("\n\n");
}

export function clip(text: string, limit: number): string {
  const cut = text.length - limit;
  return cut > 0 ? `${text.slice(0, limit).toWellFormed()}… (${cut} more characters)` : text;
}

function assistantPassages(message: AssistantMessage): Passage[] {
  const passages: Passage[] = [
    { speaker: "assistant", text: textOf(message.content) },
    { speaker: "calls", text: toolCallsOf(message).map(describeCall).join("\n") },
  ];
  return passages.filter(({ text }) => text !== "");
}

function describeCall(call: ToolCall): string {
  const parameters = Object.entries(call.arguments).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `${call.name}(${parameters.join(", ")})`;
}
