// Chooses old tool results to replace with pointers. That breaks the provider's cache, so it waits until it pays.

import { type ToolResultMessage, textOf } from "../../providers/messages.ts";
import type { Model } from "../../providers/model.ts";
import type { ProjectedContext } from "../session/projection.ts";
import { estimateMessage, indexOfLastTokens } from "./context-size.ts";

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

/** A point in the context, by how much comes before it. */
interface Position {
  answers: number;
  tokens: number;
}

/** A result that may be pruned once it is old, at the position of its end. */
interface Candidate extends Position {
  id: string;
  size: number;
}

/** Follows one context as it grows, and looks at each message once. */
export class Pruner {
  private readonly candidates: Candidate[] = [];
  private readonly end: Position = { answers: 0, tokens: 0 };
  private seen = 0;

  constructor(private readonly context: ProjectedContext) {}

  /** The ids of the entries to prune before the next request, which is usually none. */
  resultsToPrune(model: Model, now: number): string[] {
    this.catchUp();
    const { answers, tokens } = this.end;
    const old = this.candidates.filter(
      (result) => answers - result.answers > RECENT_ANSWERS && tokens - result.tokens > RECENT_TOKENS,
    );
    const saved = old.reduce((sum, { size }) => sum + size, 0);
    const [first] = old;
    if (!first || saved < SMALLEST_BATCH_TOKENS) return [];
    const recent = this.recentAnswers();
    // Each result counts once for every request that has carried it since it grew old.
    const carried = old.reduce((sum, result) => sum + result.size * (answers - recent - result.answers + 1), 0);
    const rewritten = tokens - first.tokens + first.size - saved;
    // Nobody knows how long the session will go on. Paying for a rewrite once as much has been wasted costs least in the
    // long run, and at worst twice the best.
    const { read, write } = pricesOf(model);
    const pays = !this.isCached(model, now) || carried * read >= rewritten * (write - read);
    return pays ? old.map(({ id }) => id).reverse() : [];
  }

  private catchUp(): void {
    const { items, pinned } = this.context;
    for (const { entry, message } of items.slice(this.seen)) {
      const size = estimateMessage(message);
      this.end.tokens += size;
      if (message.role === "assistant") this.end.answers++;
      if (message.role !== "toolResult" || size < SMALLEST_RESULT_TOKENS) continue;
      const isEdited = entry.type === "message" && entry.message !== message;
      if (!isEdited && !pinned.has(entry.id) && !mustStay(message))
        this.candidates.push({ id: entry.id, size, ...this.end });
    }
    this.seen = items.length;
  }

  /** How many answers are not yet old. */
  private recentAnswers(): number {
    const { messages } = this.context;
    const recent = messages.slice(Math.max(0, indexOfLastTokens(messages, RECENT_TOKENS + 1)));
    return Math.max(RECENT_ANSWERS + 1, recent.filter(({ role }) => role === "assistant").length);
  }

  private isCached(model: Model, now: number): boolean {
    const last = this.context.messages.findLast((message) => message.role === "assistant");
    return last?.model === model.id && now - last.timestamp < CACHE_LIFE_MS;
  }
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
