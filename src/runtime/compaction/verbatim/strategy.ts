// Verbatim compaction: superseded results go first, then what a model proposes, then the oldest of what is left.

import type { CompactionModels } from "../compaction-models.ts";
import type { Draft } from "../draft.ts";
import type { Preparation } from "../preparation.ts";
import { deletedRanges, describeCompaction, type VerbatimDetails } from "./details.ts";
import { deleteToTarget, supersededLines } from "./mechanical.ts";
import { planDeletions } from "./planner.ts";
import { formatRegion, parseRegion, type Region, regionTokens, survivors, textLines } from "./region.ts";

const MIN_PLANNED_LINES = 20;
/** A history of many windows, such as an imported one, is cut down to this many before a model is paid to read it. */
const MAX_PLANNED_WINDOWS = 1.5;
const MAX_STORED_QUERY_CHARS = 500;

/** Always succeeds, whatever the models do. Without `models`, none is asked. */
export async function compactVerbatim(preparation: Preparation, models?: CompactionModels): Promise<Draft> {
  const { region, protectedLines, items, limits, targetTokens, reason, query } = preparation;
  const wantedTokens = Math.min(targetTokens, regionTokens(region) * limits.compression_ratio);

  const unseen = deleteToTarget(
    region,
    supersededLines(region, items),
    protectedLines,
    MAX_PLANNED_WINDOWS * limits.window,
  );
  const shown = survivors(region, unseen, protectedLines);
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
  const kept = survivors(shown, deleteToTarget(shown, planned, stillProtected, goal), stillProtected);
  return describeOutcome(preparation, kept, planned.length > 0, models);
}

function describeOutcome(preparation: Preparation, kept: Region, planned: boolean, models?: CompactionModels): Draft {
  const { region, protectedLines } = preparation;
  const failures = models?.failures ?? [];
  const fresh = !planned && textLines(kept).length === protectedLines.size && failures.length > 0;
  const verbatim = {
    ...describeCompaction(region, kept, { rung: fresh ? "fresh" : "planned", parameters: parametersOf(preparation) }),
    ...(planned && { plannerModel: models?.lastUsed }),
    ...(failures.length > 0 && { plannerFailures: failures }),
    deletedRanges: deletedRanges(region, kept),
  };
  const fallback = fresh
    ? "only your messages and the newest turn were kept"
    : "the oldest tool output was deleted first";
  const warning =
    !planned && failures.length > 0
      ? `No model could plan the compaction (${models?.describeFailures()}), so ${fallback}.`
      : undefined;
  return { summary: formatRegion(kept), verbatim, warning };
}

/** Takes an extension's word for what survives. */
export function acceptCompactedText(preparation: Preparation, summary: string): Draft {
  const facts = { rung: "extension", parameters: parametersOf(preparation) } as const;
  return { summary, verbatim: describeCompaction(preparation.region, parseRegion(summary, ""), facts) };
}

function parametersOf({
  limits: { compression_ratio, preserve_recent },
  query,
}: Preparation): VerbatimDetails["parameters"] {
  return { compression_ratio, preserve_recent, query: query.slice(0, MAX_STORED_QUERY_CHARS).toWellFormed() };
}
