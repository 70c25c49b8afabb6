// pi's helpers for reading messages and session entries.

import { type Message, textOf, toolCallsOf, type Usage } from "../../providers/messages.ts";
import type { CompactionEntry, SessionEntry } from "../../runtime/session/entries.ts";
import { Projection, type SessionContext } from "../../runtime/session/projection.ts";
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

/** What the model would see of the branch that ends at `leafId`, which by default is the last entry. */
export function buildSessionContext(entries: readonly SessionEntry[], leafId?: string | null): SessionContext {
  const unvisited = new Map<string | null | undefined, SessionEntry>(entries.map((entry) => [entry.id, entry]));
  const branch: SessionEntry[] = [];
  for (
    let entry = unvisited.get(leafId === undefined ? entries.at(-1)?.id : leafId);
    entry;
    entry = unvisited.get(entry.parentId)
  ) {
    unvisited.delete(entry.id);
    branch.push(entry);
  }
  const { messages, thinkingLevel, model } = new Projection(branch.reverse());
  return { messages, thinkingLevel, model };
}

export function getLatestCompactionEntry(entries: readonly SessionEntry[]): CompactionEntry | null {
  return entries.findLast((entry) => entry.type === "compaction") ?? null;
}

export function calculateContextTokens({ totalTokens, input, output, cacheRead, cacheWrite }: Usage): number {
  return totalTokens || input + output + cacheRead + cacheWrite;
}
