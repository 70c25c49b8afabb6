// Extensions may cancel a compaction or supply it, in pi's terms or in Atomic's.

import type { SessionScope } from "../agent/scope.ts";
import type { CompactionPreparation } from "../extensions/api/events/session.ts";
import type { Preparation } from "./preparation.ts";
import { touchedFiles } from "./summary/touched-files.ts";
import type { Draft } from "./types.ts";
import { labelledLines, parseRegion } from "./verbatim/region.ts";
import { describeCompaction } from "./verbatim/strategy.ts";

export async function askExtensions(
  { host, log }: SessionScope,
  preparation: Preparation,
  signal: AbortSignal,
): Promise<Draft | "cancel" | undefined> {
  if (!host.has("session_before_compact")) return undefined;
  const { reason, focus, query, limits } = preparation;
  const answer = await host.emit({
    type: "session_before_compact",
    reason,
    willRetry: reason === "overflow",
    preparation: describeForExtensions(preparation),
    parameters: { compression_ratio: limits.compression_ratio, preserve_recent: limits.preserve_recent, query },
    branchEntries: log.getBranch(),
    customInstructions: focus,
    signal,
  });
  if (answer?.cancel) return "cancel";
  if (answer?.compaction?.summary?.trim()) {
    const { summary, firstKeptEntryId, details, usage } = answer.compaction;
    // An id that is not on the branch would drop the recent messages too. Only an empty one means that.
    if (!firstKeptEntryId || log.getBranch().some(({ id }) => id === firstKeptEntryId))
      return { summary, details, usage, firstKeptEntryId };
    const warning = `An extension's firstKeptEntryId, "${firstKeptEntryId}", is not an entry of this branch, so the usual recent messages were kept.`;
    return { summary, details, usage, warning };
  }
  const summary = answer?.compactedText;
  if (!summary?.trim()) return undefined;
  return { summary, verbatim: describeCompaction(preparation, parseRegion(summary, ""), "extension") };
}

function describeForExtensions(preparation: Preparation): CompactionPreparation {
  const { items, older, tail, region, tokensBefore, limits } = preparation;
  const said = older.map(({ message }) => message);
  const previousSummary = said.find((message) => message.role === "compactionSummary")?.summary;
  const messages = said.filter(({ role }) => role !== "compactionSummary");
  const first = items[tail.start];
  const turnStart = first?.message.role === "assistant" ? messages.findLastIndex(({ role }) => role === "user") : -1;
  const split = turnStart < 0 ? messages.length : turnStart;
  const { readFiles, modifiedFiles } = touchedFiles(older.map(({ entry }) => entry));
  const { enabled, reserveTokens, keepRecentTokens } = limits;
  return {
    messagesToSummarize: messages.slice(0, split),
    turnPrefixMessages: messages.slice(split),
    isSplitTurn: split < messages.length,
    previousSummary,
    fileOps: { read: new Set(readFiles), written: new Set(), edited: new Set(modifiedFiles) },
    settings: { enabled, reserveTokens, keepRecentTokens },
    firstKeptEntryId: first?.entry.id ?? null,
    tokensBefore,
    region: { lines: labelledLines(region) },
  };
}
