// The newest messages stay whole, as real calls and results.

import { fairShare } from "../../platform/fair-share.ts";
import { textBlock, textOf } from "../../providers/messages.ts";
import { estimateContentTokens } from "../../providers/tokens.ts";
import { historyAddress } from "../session/context-edits.ts";
import type { ContextItem } from "../session/projection.ts";
import { estimateMessages } from "./context-size.ts";

export interface Tail {
  /** Its first index among the items. */
  start: number;
  /** Its size once `cuts` are made. */
  tokens: number;
  /** Shorter text for each result that is too large to keep. */
  cuts: { entryId: string; text: string }[];
}

export interface TailRoom {
  /** What its tool results may take together. */
  results: number;
  /** What the whole of it may take. */
  total: number;
  /** Entries that stay whole wherever the tail starts, and whose room is counted elsewhere. */
  pinned: ReadonlySet<string>;
}

const MIN_RESULT_TOKENS = 250;

/** The tail that begins at or just before `wanted`, or a shorter one if that cannot fit. */
export function chooseTail(items: readonly ContextItem[], wanted: number, room: TailRoom): Tail {
  // A result cannot be sent without its call, nor an earlier compaction beside the new one.
  const opensTail = ({ entry, message }: ContextItem): boolean =>
    message.role !== "toolResult" && entry.type !== "compaction" && !room.pinned.has(entry.id);
  // What the user said last is never deleted from before it has been answered.
  const shortest = items.at(-1)?.message.role === "user" ? items.length - 1 : items.length;
  const first =
    wanted >= shortest ? shortest : items.findLastIndex((item, index) => index <= wanted && opensTail(item));
  for (const [index, item] of items.slice(0, shortest).entries()) {
    if (index < first || !opensTail(item)) continue;
    const tail = measureTail(items, index, room);
    if (tail.tokens <= room.total) return tail;
  }
  return measureTail(items, shortest, room);
}

function measureTail(items: readonly ContextItem[], start: number, room: TailRoom): Tail {
  const kept = items.slice(start).filter(({ entry }) => !room.pinned.has(entry.id));
  const results = kept.flatMap(({ entry, message }) =>
    message.role === "toolResult" ? { entry, content: message.content } : [],
  );
  const sizes = results.map(({ content }) => estimateContentTokens(content));
  const allowance = Math.max(MIN_RESULT_TOKENS, fairShare(sizes, room.results));
  const tail: Tail = { start, tokens: estimateMessages(kept.map(({ message }) => message)), cuts: [] };
  for (const { entry, content } of results) {
    const size = estimateContentTokens(content);
    if (size <= allowance) continue;
    const text = cutMiddle(textOf(content), allowance / size, entry.id);
    tail.cuts.push({ entryId: entry.id, text });
    tail.tokens -= size - estimateContentTokens([textBlock(text)]);
  }
  return tail;
}

function cutMiddle(text: string, keptShare: number, entryId: string): string {
  const half = Math.floor((text.length * keptShare) / 2);
  const head = text.slice(0, half);
  const end = text.slice(text.length - half);
  const lastBreak = head.lastIndexOf("\n");
  return [
    lastBreak < 0 ? head : head.slice(0, lastBreak),
    `[This result was cut here to fit the context. Read or search ${historyAddress(entryId)} for all of its text.]`,
    end.slice(end.indexOf("\n") + 1) || end,
  ]
    .join("\n")
    .toWellFormed();
}
