// Verbatim compaction: superseded results go first, then what a model proposes, then the oldest of what is left.

import type { Preparation } from "../preparation.ts";
import type { SideModels } from "../side-models.ts";
import { deletedRanges, describeCompaction, type VerbatimDetails } from "./details.ts";
import { supersededLines, topUp } from "./mechanical.ts";
import { planDeletions } from "./planner.ts";
import { formatRegion, parseRegion, type Region, regionTokens, survivors, textLines } from "./region.ts";

export interface VerbatimOutcome {
  summary: string;
  details: VerbatimDetails;
  warning?: string;
}

const MIN_PLANNED_LINES = 20;
/** A history of many windows, such as an imported one, is cut down to this many before a model is paid to read it. */
const MAX_PLANNED_WINDOWS = 1.5;
const MAX_STORED_QUERY_CHARS = 500;

/** Always succeeds, whatever the models do. Without `models`, none is asked. */
export async function compactVerbatim(preparation: Preparation, models?: SideModels): Promise<VerbatimOutcome> {
  const { region, protectedLines, items, limits, targetTokens, reason } = preparation;
  const keptWithout = (deleted: readonly number[]): Region => survivors(region, deleted, protectedLines);
  const wantedTokens = Math.min(targetTokens, regionTokens(region) * limits.compression_ratio);

  const unseen = topUp(region, supersededLines(region, items), protectedLines, MAX_PLANNED_WINDOWS * limits.window);
  const planned = models ? await plan(preparation, keptWithout(unseen), wantedTokens, models) : [];
  // A plan is trusted to keep more than was asked, provided that the result fits. After an overflow, nobody knows what fits.
  const goal = planned.length > 0 && reason !== "overflow" ? targetTokens : wantedTokens;
  const kept = keptWithout(topUp(region, [...unseen, ...planned], protectedLines, goal));

  const failures = models?.failures ?? [];
  const fresh = planned.length === 0 && textLines(kept).length === protectedLines.size && failures.length > 0;
  const details = {
    ...describeCompaction(region, kept, { rung: fresh ? "fresh" : "planned", parameters: parametersOf(preparation) }),
    ...(planned.length > 0 && { plannerModel: models?.lastUsed }),
    ...(failures.length > 0 && { plannerFailures: failures }),
    deletedRanges: deletedRanges(region, kept),
  };
  const fallback = fresh
    ? "only your messages and the newest turn were kept"
    : "the oldest tool output was deleted first";
  const warning =
    planned.length === 0 && failures.length > 0
      ? `No model could plan the compaction (${models?.describeFailures()}), so ${fallback}.`
      : undefined;
  return { summary: formatRegion(kept), details, warning };
}

/** Takes an extension's word for what survives. */
export function acceptCompactedText(preparation: Preparation, summary: string): VerbatimOutcome {
  const facts = { rung: "extension", parameters: parametersOf(preparation) } as const;
  return { summary, details: describeCompaction(preparation.region, parseRegion(summary, ""), facts) };
}

/** The indexes in the whole region of the lines of `shown` that a model would delete. */
async function plan(
  { region, protectedLines, query }: Preparation,
  shown: Region,
  wantedTokens: number,
  models: SideModels,
): Promise<number[]> {
  const size = regionTokens(shown);
  if (shown.length < MIN_PLANNED_LINES || size <= wantedTokens) return [];
  const guarded = new Set(region.filter((_, index) => protectedLines.has(index)));
  const keep = Math.max(0, wantedTokens) / size;
  const chosen = await planDeletions(models, { region: shown, isProtected: (line) => guarded.has(line), keep, query });
  return region.flatMap((line, index) => (chosen.has(line) && !guarded.has(line) ? [index] : []));
}

function parametersOf({
  limits: { compression_ratio, preserve_recent },
  query,
}: Preparation): VerbatimDetails["parameters"] {
  return { compression_ratio, preserve_recent, query: query.slice(0, MAX_STORED_QUERY_CHARS).toWellFormed() };
}
