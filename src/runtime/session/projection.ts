// What the model sees of one branch.

import { type ToolResultMessage, textBlock } from "../../providers/messages.ts";
import { withoutDeadReferences } from "../../tools/read/in-context.ts";
import { collectEdits, editedMessage, hidesText, pinnedIn } from "./context-edits.ts";
import {
  type CompactionEntry,
  markedBy,
  messageOfEntry,
  PIN_MARKER,
  PRUNE_MARKER,
  type SessionEntry,
  UNPIN_MARKER,
} from "./entries.ts";
import type { AgentMessage } from "./messages.ts";
import { applySystemPatch, EMPTY_SYSTEM } from "./system-state.ts";
import { serializeConversation } from "./transcript.ts";

const REWRITING_TYPES = new Set(["compaction", "context_edit", "context_compaction"]);

export interface SessionContext {
  messages: AgentMessage[];
  thinkingLevel: string;
  model: { provider: string; modelId: string } | null;
}

/** A message of the context, with the entry that it comes from. */
export interface ContextItem {
  readonly entry: SessionEntry;
  readonly message: AgentMessage;
}

/** The live context. Its arrays grow as entries are appended, so copy them to keep them. */
export type ProjectedContext = Omit<{ readonly [Key in keyof Projection]: Readonly<Projection[Key]> }, "extend">;

export class Projection {
  readonly messages: AgentMessage[] = [];
  /** One for each of `messages`. */
  readonly items: ContextItem[] = [];
  /** The tool results among `messages`. */
  readonly results: ToolResultMessage[] = [];
  /** The ids of the entries that must stay whole. */
  readonly pinned: ReadonlySet<string>;
  system = EMPTY_SYSTEM;
  thinkingLevel = "off";
  model: SessionContext["model"] = null;
  /** The token counts of the messages before this index were taken of a context that has since been changed. */
  measuredFrom = 0;

  /** `branch` runs from a root to the leaf. */
  constructor(branch: readonly SessionEntry[]) {
    for (const entry of branch) this.#trackChoices(entry);
    const selected = selectEntries(branch);
    const edits = collectEdits(selected);
    this.pinned = pinnedIn(branch);
    const hiding = collectEdits(this.pinned.size > 0 ? branch.filter(hidesText) : []);
    const compaction = branch.findLast((entry) => entry.type === "compaction");
    if (compaction) this.#startFrom(compaction, branch);
    for (const entry of branch) {
      if (entry === selected[0]) break;
      if (this.pinned.has(entry.id)) this.#add(entry, pinnedCopy(editedMessage(entry, hiding)));
    }
    for (const entry of selected) {
      if (rewritesContext(entry) && !isTrailingDrop(entry)) this.measuredFrom = this.messages.length;
      if (entry.type !== "compaction")
        this.#add(entry, editedMessage(entry, this.pinned.has(entry.id) ? hiding : edits));
    }
  }

  /** The projection with a new leaf. Undefined if it must be made anew from the branch. */
  extend(entry: SessionEntry): Projection | undefined {
    const pruned = markedBy(entry, PRUNE_MARKER);
    if (pruned.length > 0 && !pruned.some((id) => this.pinned.has(id))) return this.#edited(entry);
    if (rewritesContext(entry)) return undefined;
    this.#trackChoices(entry);
    this.#add(entry, messageOfEntry(entry));
    return this;
  }

  /** A new object, since what is remembered of a context goes by its identity. */
  #edited(marker: SessionEntry): Projection {
    const { pinned, thinkingLevel, model, items } = this;
    const next = Object.assign(new Projection([]), { pinned, thinkingLevel, model, measuredFrom: items.length });
    const edits = collectEdits([marker]);
    for (const { entry, message } of items)
      next.#add(entry, edits.has(entry.id) ? editedMessage(entry, edits) : message);
    return next;
  }

  #startFrom(compaction: CompactionEntry, branch: readonly SessionEntry[]): void {
    // Another writer's compaction may carry no copy of the system prompt, which must not vanish with the history.
    const earlier = compaction.systemMessage ? [] : branch.slice(0, branch.lastIndexOf(compaction));
    for (const entry of earlier) if (roleOf(entry) === "system") this.#add(entry, messageOfEntry(entry));
    this.#add(compaction, compaction.systemMessage);
    this.#add(compaction, messageOfEntry(compaction));
  }

  #trackChoices(entry: SessionEntry): void {
    if (entry.type === "thinking_level_change") this.thinkingLevel = entry.thinkingLevel;
    else if (entry.type === "model_change") this.model = { provider: entry.provider, modelId: entry.modelId };
    else if (entry.type === "message" && entry.message.role === "assistant") {
      this.model = { provider: entry.message.provider, modelId: entry.message.model };
    }
  }

  #add(entry: SessionEntry, stored: AgentMessage | undefined): void {
    if (!stored) return;
    const message = stored.role === "toolResult" ? withoutDeadReferences(stored, () => this.results) : stored;
    if (message.role === "system") this.system = applySystemPatch(this.system, message);
    if (message.role === "toolResult") this.results.push(message);
    this.messages.push(message);
    this.items.push({ entry, message });
  }
}

/** A pinned message from before a compaction has lost its place in the conversation, so it is quoted. */
function pinnedCopy(message: AgentMessage | undefined): AgentMessage | undefined {
  if (!message || message.role === "user") return message;
  const images = message.role === "toolResult" ? message.content.filter(({ type }) => type === "image") : [];
  const quote = textBlock(`Kept from earlier in this conversation:\n${serializeConversation([message])}`);
  const content = [quote, ...images];
  return { role: "custom", customType: PIN_MARKER, content, display: false, timestamp: message.timestamp };
}

/** The context by entry, in pi's terms. */
export interface SessionProjection extends SessionContext {
  entries: { sourceEntry: SessionEntry; messages: AgentMessage[] }[];
}

/** The entries in view, with the last compaction first. */
export function contextEntriesOf(branch: readonly SessionEntry[]): SessionEntry[] {
  const compaction = branch.findLast((entry) => entry.type === "compaction");
  const rest = selectEntries(branch).filter((entry) => entry !== compaction);
  return compaction ? [compaction, ...rest] : rest;
}

export function projectionOf(branch: readonly SessionEntry[]): SessionProjection {
  const { items, messages, thinkingLevel, model } = new Projection(branch);
  const byEntry = Map.groupBy(items, ({ entry }) => entry);
  const entries = contextEntriesOf(branch).map((sourceEntry) => ({
    sourceEntry,
    messages: byEntry.get(sourceEntry)?.map(({ message }) => message) ?? [],
  }));
  return { entries, messages, thinkingLevel, model };
}

function rewritesContext(entry: SessionEntry): boolean {
  return REWRITING_TYPES.has(entry.type) || markedBy(entry, PRUNE_MARKER, PIN_MARKER, UNPIN_MARKER).length > 0;
}

/** Leaving out a failed attempt restores the very context that was measured before it. */
function isTrailingDrop(entry: SessionEntry): boolean {
  return entry.type === "context_edit" && entry.replacement === null && entry.targetId === entry.parentId;
}

function roleOf(entry: SessionEntry | undefined): AgentMessage["role"] | undefined {
  return entry?.type === "message" ? entry.message.role : undefined;
}

/** The entries that the last compaction leaves in view: its tail, itself, and all that follow. */
function selectEntries(branch: readonly SessionEntry[]): readonly SessionEntry[] {
  const at = branch.findLastIndex((entry) => entry.type === "compaction");
  const compaction = branch[at];
  if (compaction?.type !== "compaction") return branch;
  const before = branch.slice(0, at);
  let start = before.findIndex(({ id }) => id === compaction.firstKeptEntryId);
  if (start < 0) start = before.findIndex(({ id }) => id === compaction.coveredThroughEntryId) + 1 || before.length;
  if (roleOf(before[start]) === "toolResult") {
    // Atomic may cut between a call and its result, and a result without its call cannot be sent.
    const call = before.slice(0, start).findLastIndex((entry) => roleOf(entry) === "assistant");
    if (call >= 0) start = call;
  }
  return [...before.slice(start).filter((entry) => roleOf(entry) !== "system"), ...branch.slice(at)];
}
