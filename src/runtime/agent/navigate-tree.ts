// Moving to another point of the session, with a summary of the branch that is left if the user wants one.

import { UserError } from "../../platform/errors.ts";
import { textOf } from "../../providers/messages.ts";
import { CompactionModels, type CompactionScope } from "../compaction/compaction-models.ts";
import { budgetOf, indexOfLastTokens } from "../compaction/context-size.ts";
import { summarize } from "../compaction/summary/summarize.ts";
import { touchedFiles, withFileLists } from "../compaction/summary/touched-files.ts";
import type { NavigateOptions } from "../extensions/api/context.ts";
import type { SessionResults } from "../extensions/api/events/session.ts";
import { collectEdits, editedMessage } from "../session/context-edits.ts";
import { type BranchSummaryEntry, messageOfEntry, type SessionEntry } from "../session/entries.ts";
import { toLlmMessage } from "../session/messages.ts";

export interface NavigationResult {
  cancelled: boolean;
  /** The chosen message, to be changed and sent again. */
  editorText?: string;
  /** The summary was interrupted, and the session has not moved. */
  aborted?: boolean;
  summaryEntry?: BranchSummaryEntry;
}

type BranchSummary = SessionResults["session_before_tree"]["summary"];

/** The agent must be idle. Choosing a user's or an extension's message moves to just before it. */
export async function navigateTree(
  scope: CompactionScope,
  targetId: string,
  options: NavigateOptions,
  signal: AbortSignal,
): Promise<NavigationResult> {
  const { log, host } = scope;
  const target = log.requireEntry(targetId);
  const message = messageOfEntry(target);
  const editorText = message?.role === "user" || message?.role === "custom" ? textOf(message.content) : undefined;
  const leafId = editorText === undefined ? targetId : target.parentId;
  const oldLeafId = log.getLeafId();
  if (leafId === oldLeafId) return { cancelled: false, editorText };

  const leaving = log.getBranch();
  const arriving = log.getBranch(targetId);
  const shared = leaving.findLastIndex((entry, depth) => entry === arriving[depth]);
  const preparation = {
    targetId,
    oldLeafId,
    commonAncestorId: leaving[shared]?.id ?? null,
    entriesToSummarize: leaving.slice(shared + 1),
    userWantsSummary: options.summarize === true,
  };
  const answer = await host.emit({ type: "session_before_tree", preparation, signal });
  const { cancel, summary: offered, ...overrides } = answer ?? {};
  if (cancel) return { cancelled: true };
  const wanted = { ...options, ...overrides };

  let summary: BranchSummary;
  try {
    if (options.summarize)
      summary = offered ?? (await summarizeBranch(scope, preparation.entriesToSummarize, wanted, signal));
    signal.throwIfAborted();
  } catch (error) {
    if (signal.aborted) return { cancelled: true, aborted: true };
    throw error;
  }

  const fromExtension = summary && summary === offered;
  const summaryId =
    summary && log.branchWithSummary(leafId, summary.summary, summary.details, fromExtension, summary.usage);
  if (summaryId === undefined) log.moveLeaf(leafId);
  if (wanted.label) log.appendLabelChange(summaryId ?? targetId, wanted.label);

  const stored = log.getEntry(summaryId ?? "");
  const summaryEntry = stored?.type === "branch_summary" ? stored : undefined;
  await host.emit({ type: "session_tree", newLeafId: log.getLeafId(), oldLeafId, summaryEntry, fromExtension });
  return { cancelled: false, editorText, summaryEntry };
}

async function summarizeBranch(
  scope: CompactionScope,
  entries: SessionEntry[],
  options: NavigateOptions,
  signal: AbortSignal,
): Promise<BranchSummary> {
  const { model } = scope.selection;
  if (!model) throw new UserError("A branch summary needs a model. Choose one with /model, or move without a summary.");
  const edits = collectEdits(entries);
  const shown = entries.flatMap((entry) => editedMessage(entry, edits) ?? []).filter(toLlmMessage);
  if (shown.length === 0) return undefined;
  const budget = budgetOf(model.contextWindow, scope.settings.values.branchSummary.reserveTokens);
  const models = new CompactionModels(scope, { source: "branchSummary" }, signal, model.contextWindow);
  const note = await summarize(models, {
    messages: shown.slice(Math.max(0, indexOfLastTokens(shown, budget))),
    focus: options.customInstructions,
    replaceOutline: options.replaceInstructions,
  });
  const details = touchedFiles(entries);
  return { summary: withFileLists(note, details), details, usage: models.usage };
}
