// Chooses old tool results to replace with pointers. That breaks the provider's cache, so it waits until it pays.

import { type ToolResultMessage, textOf } from "../../providers/messages.ts";
import type { Model } from "../../providers/model.ts";
import { isPruned } from "../session/context-edits.ts";
import type { ProjectedContext } from "../session/projection.ts";
import { estimateMessage } from "./context-size.ts";

/** A result is old once both this many answers and this many tokens have followed it. */
const RECENT_ANSWERS = 16;
const RECENT_TOKENS = 20_000;
/** A smaller result is little longer than its pointer. */
const SMALLEST_RESULT_TOKENS = 100;
const SMALLEST_BATCH_TOKENS = 4_000;
/** Prices as a share of plain input, for a model that does not give them. A local server's time goes much the same way. */
const USUAL_PRICES = { read: 0.1, write: 1.25 };
/** Most vendors keep a cache for five minutes and some for an hour, and a wrong guess costs a whole rewrite. */
const CACHE_LIFE_MS = 60 * 60_000;

/** The ids of the entries to prune before the next request, which is usually none. */
export function resultsToPrune({ items, pinned }: ProjectedContext, model: Model, now: number): string[] {
  const ids: string[] = [];
  let [answers, tokens, oldAnswers] = [0, 0, 0];
  /** Tokens of old results; the same, counted once for each request that has carried them; and what would be rewritten. */
  let [saved, carried, rewritten] = [0, 0, 0];
  for (const { entry, message } of items.toReversed()) {
    const isOld = answers > RECENT_ANSWERS && tokens > RECENT_TOKENS;
    const size = estimateMessage(message);
    tokens += size;
    if (message.role === "assistant") answers++;
    if (message.role === "assistant" && isOld) oldAnswers++;
    if (message.role !== "toolResult" || !isOld) continue;
    if (isPruned({ entry, message })) break;
    const isEdited = entry.type === "message" && entry.message !== message;
    if (size < SMALLEST_RESULT_TOKENS || isEdited || pinned.has(entry.id) || mustStay(message)) continue;
    ids.push(entry.id);
    saved += size;
    carried += size * (oldAnswers + 1);
    rewritten = tokens - saved;
  }
  if (saved < SMALLEST_BATCH_TOKENS) return [];
  const lastAnswer = items.findLast(({ message }) => message.role === "assistant")?.message;
  const isCached =
    lastAnswer?.role === "assistant" && lastAnswer.model === model.id && now - lastAnswer.timestamp < CACHE_LIFE_MS;
  // Nobody knows how long the session will go on. Paying for a rewrite once as much has been wasted costs least in the
  // long run, and at worst twice the best.
  const { read, write } = pricesOf(model);
  return !isCached || carried * read >= rewritten * (write - read) ? ids : [];
}

/** The user's own answers, and instructions that the model must go on following. */
function mustStay({ toolName, content }: ToolResultMessage): boolean {
  const firstLine = textOf(content).split("\n", 1)[0] ?? "";
  return toolName === "ask_user_question" || (toolName === "read" && /\b(SKILL|AGENTS|CLAUDE)\.md#/.test(firstLine));
}

function pricesOf({ cost: { input, cacheRead, cacheWrite } }: Model): typeof USUAL_PRICES {
  return input > 0 && cacheRead > 0
    ? { read: cacheRead / input, write: Math.max(1, cacheWrite / input) }
    : USUAL_PRICES;
}
