// pi's helpers for reading messages and session entries.

import { isJsonObject } from "../../platform/json-file.ts";
import { type Message, textOf, toolCallsOf, type Usage } from "../../providers/messages.ts";
import { type CompactionEntry, messageOfEntry, type SessionEntry } from "../../runtime/session/entries.ts";
import { parseLine } from "../../runtime/session/file/lines.ts";
import {
  contextEntriesOf,
  Projection,
  projectionOf,
  type SessionContext,
  type SessionProjection,
} from "../../runtime/session/projection.ts";
import { truncateLine } from "../../tools/output/truncate.ts";

const LONGEST_RESULT = 2_000;

/** A conversation as labelled text, to be shown to a model rather than continued by it. */
export function serializeConversation(messages: readonly Message[]): string {
  const passages = messages.flatMap((message): [label: string, text: string][] => {
    if (message.role === "user") return [["User", textOf(message.content)]];
    if (message.role === "toolResult")
      return [["Tool result", truncateLine(textOf(message.content), LONGEST_RESULT).text]];
    const calls = toolCallsOf(message).map((call) => `${call.name}(${JSON.stringify(call.arguments)})`);
    return [
      ["Assistant", textOf(message.content)],
      ["Assistant tool calls", calls.join("; ")],
    ];
  });
  return passages.flatMap(([label, text]) => (text ? `[${label}]: ${text}` : [])).join("\n\n");
}

type Tree = Parameters<typeof branchOf>;

export const buildContextEntries = (...tree: Tree): SessionEntry[] => contextEntriesOf(branchOf(...tree));
export const buildSessionProjection = (...tree: Tree): SessionProjection => projectionOf(branchOf(...tree));

export function buildSessionContext(...tree: Tree): SessionContext {
  const { messages, thinkingLevel, model } = new Projection(branchOf(...tree));
  return { messages, thinkingLevel, model };
}

/** The branch that ends at `leafId`, which by default is the last entry. */
function branchOf(entries: readonly SessionEntry[], leafId?: string | null): SessionEntry[] {
  const unvisited = new Map<string | null | undefined, SessionEntry>(entries.map((entry) => [entry.id, entry]));
  const branch: SessionEntry[] = [];
  let entry = unvisited.get(leafId === undefined ? entries.at(-1)?.id : leafId);
  while (entry) {
    branch.push(entry);
    unvisited.delete(entry.id);
    entry = unvisited.get(entry.parentId);
  }
  return branch.reverse();
}

export const parseSessionEntries = (text: string): object[] => text.split("\n").map(parseLine).filter(isJsonObject);
export const sessionEntryToContextMessages = (entry: SessionEntry): object[] => [messageOfEntry(entry) ?? []].flat();

export function getLastAssistantUsage(entries: readonly SessionEntry[]): Usage | undefined {
  const answers = entries.map(messageOfEntry).filter((message) => message?.role === "assistant");
  return answers.findLast(({ stopReason }) => stopReason !== "error" && stopReason !== "aborted")?.usage;
}

export const DEFAULT_COMPACTION_SETTINGS = { enabled: true, reserveTokens: 16_384, keepRecentTokens: 20_000 };

export function shouldCompact(tokens: number, window: number, settings: typeof DEFAULT_COMPACTION_SETTINGS): boolean {
  return settings.enabled && tokens > window - settings.reserveTokens;
}

export function getLatestCompactionEntry(entries: readonly SessionEntry[]): CompactionEntry | null {
  return entries.findLast((entry) => entry.type === "compaction") ?? null;
}

export function calculateContextTokens({ totalTokens, input, output, cacheRead, cacheWrite }: Usage): number {
  return totalTokens || input + output + cacheRead + cacheWrite;
}
