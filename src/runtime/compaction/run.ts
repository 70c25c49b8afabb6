// One compaction, from the extensions' say to the stored entry.

import { messageOf, UserError } from "../../platform/errors.ts";
import { CompactionModels, type CompactionScope } from "./compaction-models.ts";
import { estimateContext } from "./context-size.ts";
import { askExtensions } from "./extension-hook.ts";
import type { Preparation } from "./preparation.ts";
import { summarize } from "./summary/summarize.ts";
import { touchedFiles, withFileLists } from "./summary/touched-files.ts";
import type { CompactionResult, Draft } from "./types.ts";
import { compactVerbatim } from "./verbatim/strategy.ts";

/** Resolves with undefined if an extension cancels it. Nothing is written unless it succeeds. */
export async function runCompaction(
  scope: CompactionScope,
  preparation: Preparation,
  signal: AbortSignal,
): Promise<CompactionResult | undefined> {
  const { log } = scope;
  const { reason, items, tail, tokensBefore } = preparation;
  const leafId = log.getLeafId();
  if (preparation.region.length === 0 && !preparation.possible) throw nothingToCompact(preparation);

  const offered = await askExtensions(scope, preparation, signal);
  if (offered === "cancel") return undefined;
  signal.throwIfAborted();
  const models = new CompactionModels(scope, { source: "compaction", reason }, signal, preparation.limits.window);
  const draft = offered ?? (await compose(preparation, models));
  signal.throwIfAborted();

  const branch = log.getBranch();
  const preparedAt = branch.findIndex(({ id }) => id === leafId);
  if (preparedAt < 0)
    throw new UserError("The session moved to another branch while it was being compacted. Nothing was changed.");
  const { summary, warning, verbatim, details = verbatim, usage = models.usage } = draft;
  const { firstKeptEntryId: chosen = items[tail.start]?.entry.id } = draft;
  // Whatever arrived while a model was at work is in no summary, so it must be in the tail.
  const stored = {
    summary,
    firstKeptEntryId: chosen ?? branch[preparedAt + 1]?.id ?? null,
    tokensBefore,
    details,
    usage,
  };
  const fromExtension = offered !== undefined;
  for (const { entryId, text } of tail.cuts) log.appendContextEdit(entryId, { content: text });
  const compactionEntry = log.append({ type: "compaction", ...stored, fromHook: fromExtension });
  const result = { ...stored, estimatedTokensAfter: estimateContext(log.context), warning };

  const willRetry = reason === "overflow";
  await scope.host.emit({ type: "session_compact", reason, compactionEntry, fromExtension, willRetry });
  if (!verbatim) return result;
  const { promptVersion, parameters, rung, stats } = verbatim;
  return { ...result, compactedText: summary, promptVersion, parameters, rung, stats };
}

async function compose(preparation: Preparation, models: CompactionModels): Promise<Draft> {
  const { reason, limits, region, possible, older, focus } = preparation;
  if (limits.strategy !== "summary" || region.length === 0) {
    if (!possible) throw nothingToCompact(preparation);
    return compactVerbatim(preparation, models);
  }
  const details = touchedFiles(older.map(({ entry }) => entry));
  try {
    const note = await summarize(models, { messages: older.map(({ message }) => message), focus });
    return { summary: withFileLists(note, details), details };
  } catch (error) {
    if (reason === "manual" || models.signal.aborted || !possible) throw error;
    // The turn that is running must not be lost for want of a summary.
    const warning = `No model could write the summary (${models.describeFailures() || messageOf(error)}), so the oldest tool output was deleted instead.`;
    return { ...(await compactVerbatim(preparation)), warning };
  }
}

function nothingToCompact({ reason }: Preparation): UserError {
  return new UserError(
    reason === "overflow"
      ? "The model refused the context as too long, and compaction cannot shorten it: all that is left is the system prompt, the tools and your own messages. Go back with /tree and send less, or choose a model with a larger window."
      : "Nothing to compact: the context holds only your own messages and the newest turn.",
  );
}
