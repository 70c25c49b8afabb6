// One compaction, from the extensions' say to the stored entry.

import { messageOf, UserError } from "../../platform/errors.ts";
import type { SessionManager } from "../session/session-manager.ts";
import { CompactionModels } from "./compaction-models.ts";
import { estimateContext } from "./context-size.ts";
import type { Draft } from "./draft.ts";
import { askExtensions } from "./extension-hook.ts";
import type { CompactionPorts, CompactionResult } from "./ports.ts";
import type { Preparation } from "./preparation.ts";
import { summarize } from "./summary/summarize.ts";
import { touchedFiles, withFileLists } from "./summary/touched-files.ts";
import { compactVerbatim } from "./verbatim/strategy.ts";

/** Resolves with undefined if an extension cancels it. Nothing is written unless it succeeds. */
export async function runCompaction(
  ports: CompactionPorts,
  preparation: Preparation,
): Promise<CompactionResult | undefined> {
  const { session } = ports;
  const { reason, signal } = preparation;
  const leafId = session.getLeafId();
  if (preparation.region.length === 0 && !preparation.possible) throw nothingToCompact(preparation);

  const offered = await askExtensions(ports, preparation);
  if (offered === "cancel") return undefined;
  signal.throwIfAborted();
  const draft = offered ?? (await compose(ports, preparation));
  signal.throwIfAborted();

  const { entryId, result } = store(session, preparation, draft, leafId);
  const compactionEntry = session.getEntry(entryId);
  if (compactionEntry?.type === "compaction") {
    const facts = { compactionEntry, fromExtension: draft.fromExtension === true, willRetry: reason === "overflow" };
    await ports.hooks().emit({ type: "session_compact", reason, ...facts });
  }
  return result;
}

async function compose(ports: CompactionPorts, preparation: Preparation): Promise<Draft> {
  const { reason, signal, limits, region, possible } = preparation;
  const models = new CompactionModels(ports, { source: "compaction", reason }, signal, limits.window);
  const summarizes = limits.strategy === "summary" && region.length > 0;
  if (!summarizes && !possible) throw nothingToCompact(preparation);
  const draft = summarizes ? await composeSummary(preparation, models) : await compactVerbatim(preparation, models);
  return { ...draft, usage: models.usage };
}

async function composeSummary(preparation: Preparation, models: CompactionModels): Promise<Draft> {
  const { items, tail, focus, reason, signal } = preparation;
  const older = items.slice(0, tail.start);
  const details = touchedFiles(older.map(({ entry }) => entry));
  try {
    const note = await summarize(models, { messages: older.map(({ message }) => message), focus });
    return { summary: withFileLists(note, details), details };
  } catch (error) {
    if (reason === "manual" || signal.aborted || !preparation.possible) throw error;
    // The turn that is running must not be lost for want of a summary.
    const warning = `No model could write the summary (${models.describeFailures() || messageOf(error)}), so the oldest tool output was deleted instead.`;
    return { ...(await compactVerbatim(preparation)), warning };
  }
}

function store(
  session: SessionManager,
  { items, tail, tokensBefore }: Preparation,
  draft: Draft,
  leafId: string | null,
): { entryId: string; result: CompactionResult } {
  const branch = session.getBranch();
  const preparedAt = branch.findIndex(({ id }) => id === leafId);
  if (preparedAt < 0)
    throw new UserError("The session moved to another branch while it was being compacted. Nothing was changed.");
  const chosen = draft.firstKeptEntryId === undefined ? items[tail.start]?.entry.id : draft.firstKeptEntryId;
  // Whatever arrived while a model was at work is in no summary, so it must be in the tail.
  const firstKeptEntryId = chosen ?? branch[preparedAt + 1]?.id ?? null;
  const { summary, usage, fromExtension, warning, verbatim, details = verbatim } = draft;

  for (const { entryId, text } of tail.cuts) session.appendContextEdit(entryId, { content: text });
  const entryId = session.appendCompaction(summary, firstKeptEntryId, tokensBefore, details, fromExtension, usage);
  const result = {
    summary,
    firstKeptEntryId,
    tokensBefore,
    estimatedTokensAfter: estimateContext(session.context),
    usage,
    details,
    warning,
  };
  if (!verbatim) return { entryId, result };
  const { promptVersion, parameters, rung, stats } = verbatim;
  return { entryId, result: { ...result, compactedText: summary, promptVersion, parameters, rung, stats } };
}

function nothingToCompact({ reason }: Preparation): UserError {
  return new UserError(
    reason === "overflow"
      ? "The model refused the context as too long, and compaction cannot shorten it: all that is left is the system prompt, the tools and your own messages. Go back with /tree and send less, or choose a model with a larger window."
      : "Nothing to compact: the context holds only your own messages and the newest turn.",
  );
}
