import { textBlock, textOf } from "../../providers/messages.ts";
import {
  markedBy,
  messageOfEntry,
  PIN_MARKER,
  PRUNE_MARKER,
  type Replacement,
  type SessionEntry,
  UNPIN_MARKER,
} from "./entries.ts";
import type { AgentMessage } from "./messages.ts";

type Edit = { replacement: Replacement } | { deletedBlocks: Set<number | undefined> };

export function historyAddress(entryId = ""): string {
  return `history://${entryId}`;
}

function prunedText(entryId: string): string {
  return `[Old output, moved to ${historyAddress(entryId)}]`;
}

export function isPruned({ entry, message }: { entry: SessionEntry; message: AgentMessage }): boolean {
  const content = message.role === "bashExecution" ? message.output : "content" in message ? message.content : "";
  return textOf(content) === prunedText(entry.id);
}

/** What an extension hid from the model stays hidden. An edit that points to `history://` for the full text hides nothing. */
export function hidesText(entry: SessionEntry): boolean {
  if (entry.type !== "context_edit") return false;
  return entry.replacement === null || !textOf(entry.replacement.content).includes(historyAddress(entry.targetId));
}

export function pinnedIn(branch: readonly SessionEntry[]): Set<string> {
  const pinned = new Set<string>();
  for (const entry of branch) {
    if (entry.type !== "custom") continue;
    for (const id of markedBy(entry, PIN_MARKER)) pinned.add(id);
    for (const id of markedBy(entry, UNPIN_MARKER, PRUNE_MARKER)) pinned.delete(id);
  }
  return pinned;
}

/** The edit in force for each entry that has one. */
export function collectEdits(entries: readonly SessionEntry[]): Map<string, Edit> {
  const edits = new Map<string, Edit>();
  for (const entry of entries) {
    if (entry.type === "context_edit") edits.set(entry.targetId, entry);
    else if (entry.type === "context_compaction") addDeletions(edits, entry);
    else if (entry.type === "custom")
      for (const id of markedBy(entry, PRUNE_MARKER)) edits.set(id, { replacement: { content: prunedText(id) } });
  }
  return edits;
}

function addDeletions(edits: Map<string, Edit>, { deletedTargets }: SessionEntry<"context_compaction">): void {
  for (const { kind, entryId, blockIndex } of deletedTargets) {
    const earlier = edits.get(entryId);
    if (kind === "entry") edits.set(entryId, { replacement: null });
    else if (!earlier) edits.set(entryId, { deletedBlocks: new Set([blockIndex]) });
    else if ("deletedBlocks" in earlier) earlier.deletedBlocks.add(blockIndex);
  }
}

/** The message that an entry adds, as the model is to see it. */
export function editedMessage(entry: SessionEntry, edits: ReadonlyMap<string, Edit>): AgentMessage | undefined {
  const message = messageOfEntry(entry);
  const edit = edits.get(entry.id);
  if (!message || !edit) return message;
  if ("deletedBlocks" in edit) return withoutBlocks(message, edit.deletedBlocks);
  if (edit.replacement === null) return undefined;
  const { content } = edit.replacement;
  const blocks = typeof content === "string" ? [textBlock(content)] : content;
  switch (message.role) {
    case "user":
    case "custom":
      return { ...message, content };
    case "toolResult":
      return { ...message, content: blocks };
    case "bashExecution":
      return { ...message, output: textOf(content) };
    case "assistant":
      return { ...message, content: blocks.filter((block) => block.type !== "image") };
    default:
      return message;
  }
}

function withoutBlocks<Edited extends AgentMessage>(message: Edited, deleted: Set<number | undefined>): Edited {
  if (!("content" in message) || typeof message.content === "string") return message;
  return { ...message, content: message.content.filter((_, index) => !deleted.has(index)) };
}
