// One compaction, from the extensions' say to the stored entry.

import { messageOf, UserError } from "../../platform/errors.ts";
import type { Usage } from "../../providers/messages.ts";
import type { CompactionPreparation } from "../extensions/api/events/session.ts";
import type { SessionManager } from "../session/session-manager.ts";
import { estimateContext } from "./context-size.ts";
import type { CompactionPorts, CompactionResult } from "./ports.ts";
import type { Preparation } from "./preparation.ts";
import { SideModels } from "./side-models.ts";
import { summarize } from "./summary/summarize.ts";
import { touchedFiles, withFileLists } from "./summary/touched-files.ts";
import type { VerbatimDetails } from "./verbatim/details.ts";
import { labelledLines } from "./verbatim/region.ts";
import { acceptCompactedText, compactVerbatim, type VerbatimOutcome } from "./verbatim/strategy.ts";

interface Draft {
  summary: string;
  details?: unknown;
  /** The same details, where they are ours. */
  verbatim?: VerbatimDetails;
  /** Where the tail starts, if not where it was prepared to. */
  firstKeptEntryId?: string | null;
  usage?: Usage;
  fromExtension?: boolean;
  warning?: string;
}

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
    await ports
      .hooks()
      .emit({
        type: "session_compact",
        compactionEntry,
        fromExtension: draft.fromExtension === true,
        reason,
        willRetry: reason === "overflow",
      });
  }
  return result;
}

async function askExtensions(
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
    return { summary, firstKeptEntryId, details, usage, fromExtension: true };
  }
  if (!answer?.compactedText?.trim()) return undefined;
  return { ...fromVerbatim(acceptCompactedText(preparation, answer.compactedText)), fromExtension: true };
}

function describeForExtensions({ items, tail, region, tokensBefore }: Preparation): CompactionPreparation {
  const older = items.slice(0, tail.start).map(({ message }) => message);
  const previousSummary = older.find((message) => message.role === "compactionSummary")?.summary;
  const messages = older.filter(({ role }) => role !== "compactionSummary");
  const first = items[tail.start];
  const turnStart = first?.message.role === "assistant" ? messages.findLastIndex(({ role }) => role === "user") : -1;
  const split = turnStart < 0 ? messages.length : turnStart;
  return {
    messagesToSummarize: messages.slice(0, split),
    turnPrefixMessages: messages.slice(split),
    previousSummary,
    firstKeptEntryId: first?.entry.id ?? null,
    tokensBefore,
    region: { lines: labelledLines(region) },
  };
}

async function compose(ports: CompactionPorts, preparation: Preparation): Promise<Draft> {
  const { reason, signal, limits, region, possible } = preparation;
  const models = new SideModels(ports, { source: "compaction", reason }, signal, limits.window);
  const summarizes = limits.strategy === "summary" && region.length > 0;
  if (!summarizes && !possible) throw nothingToCompact(preparation);
  const draft = summarizes
    ? await composeSummary(preparation, models)
    : fromVerbatim(await compactVerbatim(preparation, models));
  return { ...draft, usage: models.usage };
}

async function composeSummary(preparation: Preparation, models: SideModels): Promise<Draft> {
  const { items, tail, focus, reason, signal } = preparation;
  const older = items.slice(0, tail.start);
  const details = touchedFiles(older.map(({ entry }) => entry));
  try {
    return {
      summary: withFileLists(
        await summarize(models, { messages: older.map(({ message }) => message), focus }),
        details,
      ),
      details,
    };
  } catch (error) {
    if (reason === "manual" || signal.aborted || !preparation.possible) throw error;
    // The turn that is running must not be lost for want of a summary.
    const warning = `No model could write the summary (${models.describeFailures() || messageOf(error)}), so the oldest tool output was deleted instead.`;
    return { ...fromVerbatim(await compactVerbatim(preparation)), warning };
  }
}

function fromVerbatim(outcome: VerbatimOutcome): Draft {
  return { ...outcome, verbatim: outcome.details };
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
  const { summary, details, usage, fromExtension, warning, verbatim } = draft;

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
      ? "The model refused the context as too long, and compaction cannot shorten it: all that is left is the system prompt, the tools and your own messages. Send less, or choose a model with a larger window."
      : "Nothing to compact: the context holds only your own messages and the newest turn.",
  );
}
