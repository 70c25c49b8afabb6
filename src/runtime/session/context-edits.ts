import { textBlock } from "../../providers/messages.ts";
import {
  type ContextCompactionEntry,
  messageOfEntry,
  prunedBy,
  type Replacement,
  type SessionEntry,
} from "./entries.ts";
import type { AgentMessage } from "./messages.ts";

type Edit = { replacement: Replacement } | { deletedBlocks: Set<number | undefined> };

export function historyAddress(entryId = ""): string {
  return `history://${entryId}`;
}

export function prunedText(entryId: string): string {
  return `[Old output, moved to ${historyAddress(entryId)}]`;
}

/** The edit in force for each entry that has one. */
export function collectEdits(entries: readonly SessionEntry[]): Map<string, Edit> {
  const edits = new Map<string, Edit>();
  for (const entry of entries) {
    if (entry.type === "context_edit") edits.set(entry.targetId, entry);
    else if (entry.type === "context_compaction") addDeletions(edits, entry);
    for (const id of prunedBy(entry) ?? []) edits.set(id, { replacement: { content: prunedText(id) } });
  }
  return edits;
}

function addDeletions(edits: Map<string, Edit>, { deletedTargets }: ContextCompactionEntry): void {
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
  return message && edit ? applyEdit(message, edit) : message;
}

function applyEdit(message: AgentMessage, edit: Edit): AgentMessage | undefined {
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
