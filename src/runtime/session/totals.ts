import { type SessionEntry, usageOf } from "./entries.ts";

/** What a session holds and has cost, over all of its branches. */
export interface SessionTotals {
  userMessages: number;
  assistantMessages: number;
  toolCalls: number;
  toolResults: number;
  totalMessages: number;
  tokens: { input: number; output: number; cacheRead: number; cacheWrite: number; total: number };
  cost: number;
  /** A model with no known price was used, so the true cost is more than `cost`. */
  costUnknown?: true;
}

export function emptyTotals(): SessionTotals {
  const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  return { userMessages: 0, assistantMessages: 0, toolCalls: 0, toolResults: 0, totalMessages: 0, tokens, cost: 0 };
}

export function addToTotals(totals: SessionTotals, entry: SessionEntry): void {
  const usage = usageOf(entry);
  if (usage) {
    for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
      totals.tokens[kind] += usage[kind];
      totals.tokens.total += usage[kind];
    }
    totals.cost += usage.cost.total;
    if (usage.cost.unknown) totals.costUnknown = true;
  }
  if (entry.type !== "message") return;
  const { message } = entry;
  totals.totalMessages++;
  if (message.role === "user") totals.userMessages++;
  if (message.role === "toolResult") totals.toolResults++;
  if (message.role !== "assistant") return;
  totals.assistantMessages++;
  for (const block of message.content) if (block.type === "toolCall") totals.toolCalls++;
}
