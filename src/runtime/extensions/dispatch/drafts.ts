// Entries that a boundary handler has proposed, and that are not in the session yet.

import { messageOf } from "../../../platform/errors.ts";
import type { EntryDraft, SessionEntry } from "../../session/entries.ts";
import { convertToLlm } from "../../session/messages.ts";
import { type ProjectedContext, Projection } from "../../session/projection.ts";
import type { ReadonlySessionManager } from "../../session/session-manager.ts";
import type { BoundaryContext, BoundaryDraft } from "../api/events/run.ts";
import { checkMessageDraft, checkUserContent } from "../content-check.ts";
import type { ExtensionSession } from "../extension-session.ts";

export function entryOf(draft: BoundaryDraft, session: ExtensionSession): EntryDraft {
  if (draft.type === "custom_message") return { type: draft.type, ...checkMessageDraft(draft) };
  if (draft.type !== "compaction") return draft;
  return { ...draft, tokensBefore: session.getContextUsage()?.tokens ?? 0, fromHook: true };
}

/** What is wrong with the first bad draft, if there is one. */
export function checkDrafts(
  sessionManager: ReadonlySessionManager,
  drafts: readonly BoundaryDraft[],
): string | undefined {
  if (drafts.length === 0) return undefined;
  const branch = new Map(sessionManager.getBranch().map((entry) => [entry.id, entry]));
  for (const [index, draft] of drafts.entries()) {
    try {
      checkDraft(draft, branch);
      JSON.stringify(draft);
    } catch (error) {
      return `entries[${index}]: ${messageOf(error)}`;
    }
  }
  return undefined;
}

function checkDraft(draft: BoundaryDraft, branch: ReadonlyMap<string, SessionEntry>): void {
  switch (draft?.type) {
    case "custom":
      if (typeof draft.customType !== "string") throw new Error("A custom entry needs a customType.");
      return;
    case "custom_message":
      checkMessageDraft(draft);
      return;
    case "context_edit":
      if (!isEditable(branch.get(draft.targetId)))
        throw new Error(`${draft.targetId} is not a message of this branch.`);
      if (draft.replacement !== null) checkUserContent(draft.replacement?.content);
      return;
    case "compaction":
      if (typeof draft.summary !== "string") throw new Error("A compaction needs a summary.");
      if (draft.firstKeptEntryId === null || branch.has(draft.firstKeptEntryId)) return;
      throw new Error("firstKeptEntryId must be null, or an entry of this branch.");
    default:
      throw new Error("type must be custom, custom_message, context_edit or compaction.");
  }
}

function isEditable(entry: SessionEntry | undefined): boolean {
  return entry?.type === "custom_message" || (entry?.type === "message" && entry.message.role !== "system");
}

/** Most handlers never look at the context, so it is worked out only when one does. */
export function previewDrafts(session: ExtensionSession, drafts: readonly BoundaryDraft[]): BoundaryContext {
  let projected: ProjectedContext | undefined;
  const view = (): ProjectedContext => {
    projected ??= project(session, drafts);
    return projected;
  };
  return {
    get contextEntries() {
      return view().items.map(({ entry }) => entry);
    },
    get contextMessages() {
      return view().messages;
    },
    get llmMessages() {
      return convertToLlm(view().messages);
    },
    get pendingMessages() {
      return session.pendingMessages();
    },
    get canContinue() {
      const last = convertToLlm(view().messages).at(-1);
      return (last !== undefined && last.role !== "assistant") || session.pendingMessages().length > 0;
    },
  };
}

function project(session: ExtensionSession, drafts: readonly BoundaryDraft[]): ProjectedContext {
  const { sessionManager } = session;
  if (drafts.length === 0 || checkDrafts(sessionManager, drafts)) return sessionManager.context;
  const branch = [...sessionManager.getBranch()];
  const timestamp = new Date().toISOString();
  for (const [index, draft] of drafts.entries()) {
    branch.push({ ...entryOf(draft, session), id: `draft-${index}`, parentId: branch.at(-1)?.id ?? null, timestamp });
  }
  return new Projection(branch);
}
