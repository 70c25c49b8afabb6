// Moving to another point of the session, with a summary of the branch that is left if the user wants one.

import { UserError } from "../../platform/errors.ts";
import { textOf, type Usage } from "../../providers/messages.ts";
import { CompactionModels } from "../compaction/compaction-models.ts";
import { budgetOf, indexOfLastTokens } from "../compaction/context-size.ts";
import type { CompactionPorts } from "../compaction/ports.ts";
import { summarize } from "../compaction/summary/summarize.ts";
import { touchedFiles, withFileLists } from "../compaction/summary/touched-files.ts";
import type { NavigateOptions } from "../extensions/api/context.ts";
import type { TreePreparation } from "../extensions/api/events/session.ts";
import { collectEdits, editedMessage } from "../session/context-edits.ts";
import { type BranchSummaryEntry, messageOfEntry, type SessionEntry } from "../session/entries.ts";
import { type AgentMessage, toLlmMessage } from "../session/messages.ts";
import type { SessionManager } from "../session/session-manager.ts";

export interface NavigationResult {
  cancelled: boolean;
  /** The chosen message, to be changed and sent again. */
  editorText?: string;
  /** The summary was interrupted, and the session has not moved. */
  aborted?: boolean;
  summaryEntry?: BranchSummaryEntry;
}

interface BranchSummary {
  summary: string;
  details?: unknown;
  usage?: Usage;
}

/** The agent must be idle. Choosing a user's or an extension's message moves to just before it. */
export async function navigateTree(
  ports: CompactionPorts,
  targetId: string,
  options: NavigateOptions,
  signal: AbortSignal,
): Promise<NavigationResult> {
  const { session } = ports;
  const { leafId, editorText } = destinationOf(session, targetId);
  const oldLeafId = session.getLeafId();
  if (leafId === oldLeafId) return { cancelled: false, editorText };

  const preparation = prepareMove(session, targetId, options.summarize === true);
  const {
    cancel,
    summary: offered,
    ...overrides
  } = (await ports.hooks().emit({ type: "session_before_tree", preparation, signal })) ?? {};
  if (cancel) return { cancelled: true };
  const wanted = { ...options, ...overrides };

  let summary: BranchSummary | undefined;
  try {
    if (options.summarize)
      summary = offered ?? (await summarizeBranch(ports, preparation.entriesToSummarize, wanted, signal));
    signal.throwIfAborted();
  } catch (error) {
    if (signal.aborted) return { cancelled: true, aborted: true };
    throw error;
  }

  const fromExtension = summary && summary === offered;
  const summaryId =
    summary && session.branchWithSummary(leafId, summary.summary, summary.details, fromExtension, summary.usage);
  if (summaryId === undefined) session.moveLeaf(leafId);
  if (wanted.label) session.appendLabelChange(summaryId ?? targetId, wanted.label);

  const stored = session.getEntry(summaryId ?? "");
  const summaryEntry = stored?.type === "branch_summary" ? stored : undefined;
  await ports
    .hooks()
    .emit({ type: "session_tree", newLeafId: session.getLeafId(), oldLeafId, summaryEntry, fromExtension });
  return { cancelled: false, editorText, summaryEntry };
}

function destinationOf(session: SessionManager, targetId: string): { leafId: string | null; editorText?: string } {
  const target = session.getEntry(targetId);
  if (!target) throw new UserError(`This session has no entry with the id "${targetId}".`);
  const message = messageOfEntry(target);
  const isPrompt = message?.role === "user" || message?.role === "custom";
  return isPrompt ? { leafId: target.parentId, editorText: textOf(message.content) } : { leafId: targetId };
}

function prepareMove(session: SessionManager, targetId: string, userWantsSummary: boolean): TreePreparation {
  const leaving = session.getBranch();
  const arriving = session.getBranch(targetId);
  const shared = leaving.findLastIndex((entry, depth) => entry === arriving[depth]);
  return {
    targetId,
    oldLeafId: session.getLeafId(),
    commonAncestorId: leaving[shared]?.id ?? null,
    entriesToSummarize: leaving.slice(shared + 1),
    userWantsSummary,
  };
}

async function summarizeBranch(
  ports: CompactionPorts,
  entries: SessionEntry[],
  options: NavigateOptions,
  signal: AbortSignal,
): Promise<BranchSummary | undefined> {
  const model = ports.model();
  if (!model) throw new UserError("A branch summary needs a model. Choose one with /model, or move without a summary.");
  const messages = newestWithin(entries, budgetOf(model.contextWindow, ports.settings().branchSummary.reserveTokens));
  if (messages.length === 0) return undefined;
  const models = new CompactionModels(ports, { source: "branchSummary" }, signal, model.contextWindow);
  const note = await summarize(models, {
    messages,
    focus: options.customInstructions,
    replaceOutline: options.replaceInstructions,
  });
  const details = touchedFiles(entries);
  return { summary: withFileLists(note, details), details, usage: models.usage };
}

/** The newest messages that the model was shown, up to about `tokens`. */
function newestWithin(entries: SessionEntry[], tokens: number): AgentMessage[] {
  const edits = collectEdits(entries);
  const messages = entries
    .flatMap((entry) => editedMessage(entry, edits) ?? [])
    .filter((message) => toLlmMessage(message));
  return messages.slice(Math.max(0, indexOfLastTokens(messages, tokens)));
}
