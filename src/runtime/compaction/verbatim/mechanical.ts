// Deleting without a model.

import { type ToolCall, textOf, toolCallsOf } from "../../../providers/messages.ts";
import type { ContextItem } from "../../session/projection.ts";
import { DELETION_ORDER, type Region, regionTokens, sectionsBy, survivors } from "./region.ts";

/** A short result, such as "ok", says something new each time that it recurs. */
const MIN_DUPLICATE_CHARS = 200;

/**
 * The lines of each result that a later one has made worthless: the same read again, a rewrite of its
 * file, or the same text.
 */
export function supersededLines(region: Region, items: readonly ContextItem[]): number[] {
  const superseded = new Set<string>();
  const later = new Set<string>();
  for (const [entryId, call, text] of successfulResults(items).reverse()) {
    const { outdatedBy, outdates } = factsOf(call, text);
    if (outdatedBy.some((fact) => later.has(fact))) superseded.add(entryId);
    for (const fact of outdates) later.add(fact);
  }
  return region.flatMap((line, index) => (line.kind === "text" && superseded.has(line.section.entryId) ? index : []));
}

/** A result is superseded if a later one `outdates` something that it is `outdatedBy`. */
function factsOf(call: ToolCall | undefined, text: string): { outdatedBy: string[]; outdates: string[] } {
  const sameText = text.length >= MIN_DUPLICATE_CHARS ? [`text ${text}`] : [];
  const rewrite = `write ${JSON.stringify(call?.arguments.path)}`;
  if (call?.name === "write") return { outdatedBy: sameText, outdates: [...sameText, rewrite] };
  if (call?.name !== "read") return { outdatedBy: sameText, outdates: sameText };
  const sameRead = `read ${JSON.stringify(call.arguments)}`;
  return { outdatedBy: [...sameText, sameRead, rewrite], outdates: [...sameText, sameRead] };
}

/** The region without `deleted`, and without as few further lines as bring it down to `targetTokens`, if any do. */
export function deleteToTarget(
  region: Region,
  deleted: readonly number[],
  protectedLines: ReadonlySet<number>,
  targetTokens: number,
): Region {
  const without = (more: number[]): Region => survivors(region, deleted.concat(more), protectedLines);
  if (regionTokens(without([])) <= targetTokens) return without([]);
  const candidates = deletionOrder(region);
  let [tooFew, enough] = [0, candidates.length];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (regionTokens(without(candidates.slice(0, middle))) <= targetTokens) enough = middle;
    else tooFew = middle;
  }
  return without(candidates.slice(0, enough));
}

/** Oldest first within each speaker, and each section from its end, since its opening says what it is. */
function deletionOrder(region: Region): number[] {
  return DELETION_ORDER.flatMap((speaker) => sectionsBy(region, speaker)).flatMap((lines) =>
    lines.map(({ index }) => index).reverse(),
  );
}

function successfulResults(items: readonly ContextItem[]): [entryId: string, ToolCall | undefined, text: string][] {
  // Only the newest message's calls are open, and some servers reuse their ids from turn to turn.
  let open: ToolCall[] = [];
  return items.flatMap(({ entry, message }) => {
    if (message.role === "assistant") open = toolCallsOf(message);
    if (message.role !== "toolResult" || message.isError) return [];
    return [[entry.id, open.find(({ id }) => id === message.toolCallId), textOf(message.content)]];
  });
}
