// The record of a verbatim compaction. It has Atomic's fields, and ours after them.

import type { Failure } from "../../../providers/stream.ts";
import type { VERBATIM_STRATEGY } from "../../session/entries.ts";
import type { Speaker } from "../../session/transcript.ts";
import { type Region, regionTokens, textLines } from "./region.ts";

export interface ModelFailure {
  model: string;
  category: Failure["kind"] | "unusable" | "unknown-model";
  /** The error, or the start of the reply. */
  detail: string;
}

export interface VerbatimDetails {
  strategy: typeof VERBATIM_STRATEGY;
  promptVersion: number;
  /** `fresh` means that only protected text is left, and no model chose that. */
  rung: "planned" | "extension" | "fresh";
  parameters: { compression_ratio: number; preserve_recent: number; query: string };
  stats: {
    linesBefore: number;
    linesDeleted: number;
    linesKept: number;
    rangeCount: number;
    tokensBefore: number;
    tokensAfter: number;
    percentReduction: number;
  };
  /** Absent if no model's plan was used. */
  plannerModel?: { provider: string; id: string; thinkingLevel: string };
  plannerFailures?: ModelFailure[];
  deletedRanges?: DeletedRange[];
}

/** A run of deleted lines, both ends included. It may span several messages. */
interface DeletedRange {
  from: LinePlace;
  to: LinePlace;
}

interface LinePlace {
  entryId: string;
  speaker: Speaker;
  line: number;
}

export function statsOf(before: Region, after: Region): VerbatimDetails["stats"] {
  const [linesBefore, linesKept] = [textLines(before).length, textLines(after).length];
  const [tokensBefore, tokensAfter] = [regionTokens(before), regionTokens(after)];
  const lines = { linesBefore, linesDeleted: linesBefore - linesKept, linesKept, rangeCount: after.length - linesKept };
  const percentReduction = Math.round((100 * (tokensBefore - tokensAfter)) / Math.max(1, tokensBefore));
  return { ...lines, tokensBefore, tokensAfter, percentReduction };
}

export function deletedRanges(before: Region, after: Region): DeletedRange[] {
  const kept = new Set(after);
  const ranges: DeletedRange[] = [];
  let open: DeletedRange | undefined;
  for (const line of textLines(before)) {
    const place = { ...line.section, line: line.number };
    if (kept.has(line)) open = undefined;
    else if (open) open.to = place;
    else {
      open = { from: place, to: place };
      ranges.push(open);
    }
  }
  return ranges;
}
