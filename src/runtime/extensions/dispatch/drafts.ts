// Entries that a boundary handler has proposed, and that are not in the session yet.

import { messageOf, tryOr } from "../../../platform/errors.ts";
import type { EntryDraft, SessionEntry } from "../../session/entries.ts";
import { convertToLlm } from "../../session/messages.ts";
import { type ProjectedContext, Projection } from "../../session/projection.ts";
import type { BoundaryContext, BoundaryDraft } from "../api/events/run.ts";
import { checkMessageDraft, checkStorable, checkUserContent } from "../content-check.ts";
import type { ExtensionSession } from "../extension-session.ts";

/** Throws what is wrong with the first bad draft. */
export function entriesOf(drafts: readonly BoundaryDraft[], session: ExtensionSession): EntryDraft[] {
  const branch = new Map(drafts.length > 0 ? session.sessionManager.getBranch().map((entry) => [entry.id, entry]) : []);
  return drafts.map((draft, index) => {
    try {
      checkStorable(draft);
      return entryOf(draft, branch, session);
    } catch (error) {
      throw new Error(`entries[${index}]: ${messageOf(error)}`);
    }
  });
}

function entryOf(
  draft: BoundaryDraft,
  branch: ReadonlyMap<string, SessionEntry>,
  session: ExtensionSession,
): EntryDraft {
  switch (draft?.type) {
    case "custom":
      if (typeof draft.customType === "string") return draft;
      throw new Error("A custom entry needs a customType.");
    case "custom_message":
      return { type: draft.type, ...checkMessageDraft(draft) };
    case "context_edit":
      if (!isEditable(branch.get(draft.targetId)))
        throw new Error(`${draft.targetId} is not a message of this branch.`);
      if (draft.replacement !== null) checkUserContent(draft.replacement?.content);
      return draft;
    case "compaction":
      if (typeof draft.summary !== "string") throw new Error("A compaction needs a summary.");
      if (draft.firstKeptEntryId !== null && !branch.has(draft.firstKeptEntryId))
        throw new Error("firstKeptEntryId must be null, or an entry of this branch.");
      return { ...draft, tokensBefore: session.getContextUsage()?.tokens ?? 0, fromHook: true };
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
  const view = (): ProjectedContext => (projected ??= project(session, drafts));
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
  const entries = tryOr(() => entriesOf(drafts, session), []);
  if (entries.length === 0) return sessionManager.context;
  const branch = [...sessionManager.getBranch()];
  const timestamp = new Date().toISOString();
  for (const [index, entry] of entries.entries()) {
    branch.push({ ...entry, id: `draft-${index}`, parentId: branch.at(-1)?.id ?? null, timestamp });
  }
  return new Projection(branch);
}
