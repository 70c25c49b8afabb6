import type { Message } from "../messages.ts";

/** Stands in a body for the items whose JSON is already written. */
const WRITTEN = crypto.randomUUID();

/** A conversation in its wire's format and as JSON, kept between requests so that each pays only for what is new. */
export class EncodedHistory {
  /** The messages before the last exchange, and the items that they became. */
  #settled: { source: readonly Message[]; variant?: unknown; items: unknown[] } = { source: [], items: [] };
  /** The JSON of the first `count` of those items. It is kept only once a history is sent a second time. */
  #written: { count: number; json: Buffer[] } | undefined;

  /**
   * `encode` is given whole exchanges. `variant` is whatever else its result depends on, beside the model.
   * Only the items of the last exchange may be changed, since later requests share the others.
   */
  encode<Item>(messages: readonly Message[], variant: unknown, encode: (part: readonly Message[]) => Item[]): Item[] {
    const start = startOfLastExchange(messages);
    const { source, variant: lastVariant } = this.#settled;
    const stillHolds = source.length <= start && continues(messages, source) && Bun.deepEquals(variant, lastVariant);
    this.#written = stillHolds ? (this.#written ?? { count: 0, json: [] }) : undefined;
    const known = stillHolds ? (this.#settled.items as Item[]) : [];
    const items = known.concat(encode(messages.slice(stillHolds ? source.length : 0, start)));
    this.#settled = { source: messages.slice(0, start), variant, items };
    return items.concat(encode(messages.slice(start)));
  }

  /** The same JSON as `JSON.stringify` gives. */
  stringify(body: object): Blob {
    const { items } = this.#settled;
    const written = this.#written;
    for (const [name, list] of Object.entries(body)) {
      const start = Array.isArray(list) ? list.indexOf(items[0]) : -1;
      if (!written || start < 0 || !holdsAt(list, items, start)) continue;
      const added = JSON.stringify(items.slice(written.count)).slice(1, -1);
      if (added) written.json.push(Buffer.from(written.count > 0 ? `,${added}` : added));
      written.count = items.length;
      const shortened = JSON.stringify({ ...body, [name]: list.toSpliced(start, items.length, WRITTEN) });
      const [before = "", after = ""] = shortened.split(`"${WRITTEN}"`);
      return new Blob([before, ...written.json, after]);
    }
    return new Blob([JSON.stringify(body)]);
  }
}

/** Whether `history` is the very messages of `settled`, and then an answer. */
export function continues(history: readonly Message[], settled: readonly Message[]): boolean {
  return history[settled.length]?.role === "assistant" && holdsAt(history, settled, 0);
}

/** A plain loop, since it passes over the whole conversation for each request. */
function holdsAt(list: readonly unknown[], part: readonly unknown[], start: number): boolean {
  for (let index = 0; index < part.length; index++) if (part[index] !== list[start + index]) return false;
  return true;
}

/** An exchange is the model's turn and what replies to it. No wire joins anything across the start of one. */
function startOfLastExchange(messages: readonly Message[]): number {
  const isAnswer = (index: number): boolean => messages[index]?.role === "assistant";
  const lastReply = messages.findLastIndex((_, index) => !isAnswer(index));
  const start = messages.findLastIndex((_, index) => index < lastReply && isAnswer(index) && !isAnswer(index - 1));
  return Math.max(start, 0);
}
