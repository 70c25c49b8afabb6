// The record of a verbatim compaction. It has Atomic's fields, and ours after them.

import { VERBATIM_STRATEGY } from "../../session/entries.ts";
import type { Speaker } from "../../session/transcript.ts";
import type { ModelFailure } from "../side-models.ts";
import { type Region, regionTokens, textLines } from "./region.ts";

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

interface DeletedRange {
  entryId: string;
  speaker: Speaker;
  first: number;
  last: number;
}

/** The version of Atomic's transcript grammar that our text follows. */
const PROMPT_VERSION = 3;

export function describeCompaction(
  before: Region,
  after: Region,
  facts: Pick<VerbatimDetails, "rung" | "parameters">,
): VerbatimDetails {
  const [linesBefore, linesKept] = [textLines(before).length, textLines(after).length];
  const [tokensBefore, tokensAfter] = [regionTokens(before), regionTokens(after)];
  const stats = {
    linesBefore,
    linesDeleted: linesBefore - linesKept,
    linesKept,
    rangeCount: after.length - linesKept,
    tokensBefore,
    tokensAfter,
    percentReduction: Math.round((100 * (tokensBefore - tokensAfter)) / Math.max(1, tokensBefore)),
  };
  return { strategy: VERBATIM_STRATEGY, promptVersion: PROMPT_VERSION, ...facts, stats };
}

export function deletedRanges(before: Region, after: Region): DeletedRange[] {
  const kept = new Set(after);
  const ranges: DeletedRange[] = [];
  for (const { section, number } of textLines(before).filter((line) => !kept.has(line))) {
    const open = ranges.at(-1);
    if (open?.entryId === section.entryId && open.speaker === section.speaker && open.last === number - 1)
      open.last = number;
    else ranges.push({ ...section, first: number, last: number });
  }
  return ranges;
}
