import type { Usage } from "../../providers/messages.ts";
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
  if (usage) addUsage(totals, usage);
  if (entry.type !== "message") return;
  const { message } = entry;
  totals.totalMessages++;
  if (message.role === "user") totals.userMessages++;
  if (message.role === "toolResult") totals.toolResults++;
  if (message.role !== "assistant") return;
  totals.assistantMessages++;
  for (const block of message.content) if (block.type === "toolCall") totals.toolCalls++;
}

function addUsage(totals: SessionTotals, { input, output, cacheRead, cacheWrite, cost }: Usage): void {
  totals.tokens.input += input;
  totals.tokens.output += output;
  totals.tokens.cacheRead += cacheRead;
  totals.tokens.cacheWrite += cacheWrite;
  totals.tokens.total += input + output + cacheRead + cacheWrite;
  totals.cost += cost.total;
  if (cost.unknown) totals.costUnknown = true;
}
