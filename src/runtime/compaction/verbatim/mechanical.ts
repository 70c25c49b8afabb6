// Deleting without a model.

import { type ToolCall, textOf, toolCallsOf } from "../../../providers/messages.ts";
import type { ContextItem } from "../../session/projection.ts";
import type { Speaker } from "../../session/transcript.ts";
import { type Region, regionTokens, sectionsBy, survivors } from "./region.ts";

/** What goes first: output can be had again, and the user's words cannot. */
const DELETION_ORDER: readonly Speaker[] = ["result", "context", "calls", "assistant", "summary", "user"];
/** A short result, such as "ok", says something new each time that it recurs. */
const MIN_DUPLICATE_CHARS = 200;

/**
 * The lines of each result that a later one has made worthless: the same read again, a rewrite of its
 * file, or the same text.
 */
export function supersededLines(region: Region, items: readonly ContextItem[]): number[] {
  const superseded = new Set<string>();
  const later = new Set<string>();
  for (const { entryId, call, text } of successfulResults(items).reverse()) {
    const path = JSON.stringify(call?.arguments.path);
    const repeated = text.length >= MIN_DUPLICATE_CHARS ? [`text ${text}`] : [];
    const read = call?.name === "read" ? [`read ${JSON.stringify(call.arguments)}`] : [];
    const outdatedBy = [...repeated, ...read, ...(call?.name === "read" ? [`write ${path}`] : [])];
    if (outdatedBy.some((key) => later.has(key))) superseded.add(entryId);
    for (const key of [...repeated, ...read, ...(call?.name === "write" ? [`write ${path}`] : [])]) later.add(key);
  }
  return [...region.keys()].filter((index) => {
    const line = region[index];
    return line?.kind === "text" && superseded.has(line.section.entryId);
  });
}

/** `deleted`, and as few further lines as bring the region down to `targetTokens`; all that may go, if nothing does. */
export function topUp(
  region: Region,
  deleted: readonly number[],
  protectedLines: ReadonlySet<number>,
  targetTokens: number,
): readonly number[] {
  const fitsWithout = (lines: readonly number[]): boolean =>
    regionTokens(survivors(region, lines, protectedLines)) <= targetTokens;
  if (fitsWithout(deleted)) return deleted;
  const candidates = deletionOrder(region);
  const withFirst = (count: number): number[] => deleted.concat(candidates.slice(0, count));
  let [tooFew, enough] = [0, candidates.length];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (fitsWithout(withFirst(middle))) enough = middle;
    else tooFew = middle;
  }
  return withFirst(enough);
}

/** Oldest first within each speaker, and each section from its end, since its opening says what it is. */
function deletionOrder(region: Region): number[] {
  return DELETION_ORDER.flatMap((speaker) => sectionsBy(region, speaker)).flatMap((lines) =>
    lines.map(({ index }) => index).reverse(),
  );
}

function successfulResults(
  items: readonly ContextItem[],
): { entryId: string; call: ToolCall | undefined; text: string }[] {
  // Only the newest message's calls are open, and some servers reuse their ids from turn to turn.
  let open: ToolCall[] = [];
  return items.flatMap(({ entry, message }) => {
    if (message.role === "assistant") open = toolCallsOf(message);
    if (message.role !== "toolResult" || message.isError) return [];
    return [
      { entryId: entry.id, call: open.find(({ id }) => id === message.toolCallId), text: textOf(message.content) },
    ];
  });
}
