// Extensions may cancel a compaction or supply it, in pi's terms or in Atomic's.

import type { CompactionPreparation } from "../extensions/api/events/session.ts";
import type { Draft } from "./draft.ts";
import type { CompactionPorts } from "./ports.ts";
import type { Preparation } from "./preparation.ts";
import { touchedFiles } from "./summary/touched-files.ts";
import { labelledLines } from "./verbatim/region.ts";
import { acceptCompactedText } from "./verbatim/strategy.ts";

export async function askExtensions(
  { hooks, session }: CompactionPorts,
  preparation: Preparation,
): Promise<Draft | "cancel" | undefined> {
  if (!hooks().has("session_before_compact")) return undefined;
  const { reason, signal, focus, query, limits } = preparation;
  const answer = await hooks().emit({
    type: "session_before_compact",
    reason,
    willRetry: reason === "overflow",
    preparation: describeForExtensions(preparation),
    parameters: { compression_ratio: limits.compression_ratio, preserve_recent: limits.preserve_recent, query },
    branchEntries: session.getBranch(),
    customInstructions: focus,
    signal,
  });
  if (answer?.cancel) return "cancel";
  if (answer?.compaction?.summary?.trim()) {
    const { summary, firstKeptEntryId, details, usage } = answer.compaction;
    return { summary, details, usage, fromExtension: true, ...tailStart(session, firstKeptEntryId) };
  }
  if (!answer?.compactedText?.trim()) return undefined;
  return { ...acceptCompactedText(preparation, answer.compactedText), fromExtension: true };
}

/** An id that is not on the branch would drop the recent messages too. Only an empty one means that. */
function tailStart(
  session: CompactionPorts["session"],
  id: string | null,
): Pick<Draft, "firstKeptEntryId" | "warning"> {
  if (!id || session.getBranch().some((entry) => entry.id === id)) return { firstKeptEntryId: id };
  return {
    warning: `An extension's firstKeptEntryId, "${id}", is not an entry of this branch, so the usual recent messages were kept.`,
  };
}

function describeForExtensions({ items, tail, region, tokensBefore, limits }: Preparation): CompactionPreparation {
  const older = items.slice(0, tail.start).map(({ message }) => message);
  const previousSummary = older.find((message) => message.role === "compactionSummary")?.summary;
  const messages = older.filter(({ role }) => role !== "compactionSummary");
  const first = items[tail.start];
  const turnStart = first?.message.role === "assistant" ? messages.findLastIndex(({ role }) => role === "user") : -1;
  const split = turnStart < 0 ? messages.length : turnStart;
  const { readFiles, modifiedFiles } = touchedFiles(items.slice(0, tail.start).map(({ entry }) => entry));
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
