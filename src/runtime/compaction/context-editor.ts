import { UserError } from "../../platform/errors.ts";
import { estimateTextTokens } from "../../providers/tokens.ts";
import type { ContextContents, ContextEditor, ContextMessage, PromptPart } from "../extensions/api/context-editor.ts";
import { collectEdits, editedMessage, hidesText, isPruned, pinnedIn } from "../session/context-edits.ts";
import { PIN_MARKER, PRUNE_MARKER, type SessionEntry, UNPIN_MARKER } from "../session/entries.ts";
import type { ContextItem } from "../session/projection.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { Compactor } from "./compactor.ts";
import { estimateContext, estimateFixed, estimateMessage, measureContext } from "./context-size.ts";

export function createContextEditor(session: SessionManager, compactor: Compactor): ContextEditor {
  // A drop voids the provider's count. Its last scale is kept, so that the other items keep their sizes.
  let scale = 1;
  const contents = (): ContextContents => {
    const { tokens, counted } = measureContext(session.context);
    if (counted) scale = tokens / Math.max(1, estimateContext(session.context));
    return contentsOf(session, scale);
  };
  return {
    contents,
    drop(entryId) {
      const ids = withResults(session.getBranch(), entryId);
      if (!session.context.items.some(({ entry }) => entry.id === entryId)) return;
      session.appendCustomEntry(PRUNE_MARKER, ids);
    },
    pin(entryId) {
      const ids = withResults(session.getBranch(), entryId);
      const kept = contents().messages.filter((each) => each.state === "pinned" || ids.includes(each.entryId));
      const window = compactor.contextUsage()?.contextWindow ?? Number.POSITIVE_INFINITY;
      if (kept.reduce((sum, { tokens }) => sum + tokens, 0) > window / 2) {
        throw new UserError("Pinned messages may take half of the context window at most, and this one does not fit.");
      }
      const caller = callerOf(session.context.items, entryId);
      session.appendCustomEntry(PIN_MARKER, caller ? [caller, ...ids] : ids);
    },
    unpin: (entryId) => void session.appendCustomEntry(UNPIN_MARKER, withResults(session.getBranch(), entryId)),
    async previewCompaction() {
      const [preparation, { compactVerbatim }] = await Promise.all([
        compactor.prepare("manual"),
        import("./verbatim/strategy.ts"),
      ]);
      if (!preparation.possible) return undefined;
      const { summary: text } = await compactVerbatim(preparation);
      const tokensBefore = contents().tokens;
      const left = estimateFixed(session.context) + estimateTextTokens(text) + preparation.tail.tokens;
      return { tokensBefore, tokensAfter: Math.round(scale * left), text };
    },
  };
}

/** The dropped message whose call `entryId` answers, which has to come back with it. */
function callerOf(items: readonly ContextItem[], entryId: string): string | undefined {
  const at = items.findIndex(({ entry, message }) => entry.id === entryId && message.role === "toolResult");
  const caller = items.slice(0, Math.max(0, at)).findLast(({ message }) => message.role === "assistant");
  return caller && isPruned(caller) ? caller.entry.id : undefined;
}

/** A result cannot be sent without its call. */
function withResults(branch: readonly SessionEntry[], entryId: string): string[] {
  const at = branch.findIndex(({ id }) => id === entryId);
  const entry = branch[at];
  if (!entry || entry.type === "compaction")
    throw new UserError("Only a message of this conversation can be dropped or pinned.");
  if (entry.type !== "message" || entry.message.role !== "assistant") return [entryId];
  const later = branch.slice(at + 1).filter((each) => each.type === "message");
  const next = later.findIndex(({ message }) => message.role === "assistant");
  const results = later.slice(0, next < 0 ? undefined : next).filter(({ message }) => message.role === "toolResult");
  return [entryId, ...results.map(({ id }) => id)];
}

function contentsOf(session: SessionManager, scale: number): ContextContents {
  const { context } = session;
  const part = (name: string, text: string): PromptPart => ({
    name,
    text,
    tokens: Math.round(scale * estimateTextTokens(text)),
  });

  const branch = session.getBranch();
  const hidden = collectEdits(branch.filter(hidesText));
  const pinned = pinnedIn(branch);
  const sent = new Map(context.items.map((item) => [item.entry.id, item]));
  const messages = branch.flatMap((entry): ContextMessage[] => {
    const item = sent.get(entry.id);
    const message = entry.type === "compaction" ? item?.message : editedMessage(entry, hidden);
    if (!message || estimateMessage(message) === 0) return [];
    const state = pinned.has(entry.id) ? "pinned" : !item ? "compacted" : isPruned(item) ? "dropped" : "sent";
    const size = estimateMessage(item && state !== "dropped" ? item.message : message);
    return [{ entryId: entry.id, message, state, tokens: Math.round(scale * size) }];
  });
  const { content, sections, tools } = context.system;
  return {
    tokens: Math.round(scale * estimateContext(context)),
    sections: Object.entries({ content, ...sections }).flatMap(([name, text]) => (text ? part(name, text) : [])),
    tools: tools.map(({ name, description, parameters }) =>
      part(name, `${description}\n${JSON.stringify(parameters)}`),
    ),
    messages,
  };
}
