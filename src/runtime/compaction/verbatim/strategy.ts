// Verbatim compaction: superseded results go first, then what a model proposes, then the oldest of what is left.

import { VERBATIM_STRATEGY } from "../../session/entries.ts";
import type { CompactionModels } from "../compaction-models.ts";
import type { Preparation } from "../preparation.ts";
import type { Draft } from "../types.ts";
import { deletedRanges, statsOf, type VerbatimDetails } from "./details.ts";
import { deleteToTarget, supersededLines } from "./mechanical.ts";
import { planDeletions } from "./planner.ts";
import { formatRegion, type Region, regionTokens, textLines } from "./region.ts";

/** The version of Atomic's transcript grammar that our text follows. */
const PROMPT_VERSION = 3;
const MIN_PLANNED_LINES = 20;
/** A history of many windows, such as an imported one, is cut down to this many before a model is paid to read it. */
const MAX_PLANNED_WINDOWS = 1.5;
const MAX_STORED_QUERY_CHARS = 500;

/** Always succeeds, whatever the models do. Without `models`, none is asked. */
export async function compactVerbatim(preparation: Preparation, models?: CompactionModels): Promise<Draft> {
  const { region, protectedLines, items, limits, targetTokens, reason, query } = preparation;
  const wantedTokens = Math.min(targetTokens, regionTokens(region) * limits.compression_ratio);

  const superseded = supersededLines(region, items);
  const shown = deleteToTarget(region, superseded, protectedLines, MAX_PLANNED_WINDOWS * limits.window);
  const guarded = new Set([...protectedLines].map((index) => region[index]));
  const stillProtected = new Set(shown.keys().filter((index) => guarded.has(shown[index])));

  const keep = Math.max(0, wantedTokens) / regionTokens(shown);
  const worthAsking = models && shown.length >= MIN_PLANNED_LINES && keep < 1;
  const planned = worthAsking
    ? await planDeletions(models, { region: shown, protectedLines: stillProtected, keep, query })
    : [];
  // A plan is trusted to keep more than was asked, provided that the result fits. After an overflow,
  // nobody knows what fits.
  const goal = planned.length > 0 && reason !== "overflow" ? targetTokens : wantedTokens;
  const kept = deleteToTarget(shown, planned, stillProtected, goal);
  return describeOutcome(preparation, kept, planned.length > 0, models);
}

function describeOutcome(preparation: Preparation, kept: Region, planned: boolean, models?: CompactionModels): Draft {
  const { region, protectedLines } = preparation;
  const failures = models?.failures ?? [];
  const fresh = !planned && textLines(kept).length === protectedLines.size && failures.length > 0;
  const verbatim = {
    ...describeCompaction(preparation, kept, fresh ? "fresh" : "planned"),
    ...(planned && { plannerModel: models?.lastUsed }),
    ...(failures.length > 0 && { plannerFailures: failures }),
    deletedRanges: deletedRanges(region, kept),
  };
  const summary = formatRegion(kept);
  if (planned || failures.length === 0) return { summary, verbatim };
  const outcome = fresh
    ? "only your messages and the newest turn were kept"
    : "the oldest tool output was deleted first";
  return {
    summary,
    verbatim,
    warning: `No model could plan the compaction (${models?.describeFailures()}), so ${outcome}.`,
  };
}

export function describeCompaction(
  { region, limits, query }: Preparation,
  kept: Region,
  rung: VerbatimDetails["rung"],
): VerbatimDetails {
  const { compression_ratio, preserve_recent } = limits;
  const parameters = {
    compression_ratio,
    preserve_recent,
    query: query.slice(0, MAX_STORED_QUERY_CHARS).toWellFormed(),
  };
  return { strategy: VERBATIM_STRATEGY, promptVersion: PROMPT_VERSION, rung, parameters, stats: statsOf(region, kept) };
}
