// The records of a session file, one to a line. docs/session-format.md describes them.

import { isJsonObject } from "../../platform/json-file.ts";
import type { InputContent, SystemMessage, Usage } from "../../providers/messages.ts";
import type { AgentMessage, CustomMessage } from "./messages.ts";

/** The version that we store, since pi opens it. */
export const SESSION_VERSION = 3;
/** The version of an export, and the newest that we read. */
export const EXPORT_VERSION = 4;

export interface SessionHeader {
  type: "session";
  version?: number;
  id: string;
  timestamp: string;
  cwd: string;
  /** The file that this session was forked from. */
  parentSession?: string;
  parentSessionId?: string;
  /** Run by the agent for itself: hidden from `-c` and the picker, but opened by its id. */
  internal?: boolean;
  workflow?: { runId: string; stageId: string; stageName: string };
}

/** An entry's place in the tree. */
export interface EntryLink {
  id: string;
  parentId: string | null;
  timestamp: string;
}

/** New content for a message, or null to leave it out. */
export type Replacement = { content: string | InputContent[] } | null;

interface Summary {
  summary: string;
  details?: unknown;
  usage?: Usage;
  /** An extension supplied it. */
  fromHook?: boolean;
}

/** What each type of entry holds. A file may hold other types too. They are kept, so give a switch a default. */
interface EntryFields {
  message: { message: AgentMessage };
  model_change: { provider: string; modelId: string };
  thinking_level_change: { thinkingLevel: string };
  compaction: Summary & {
    /** Where the messages that stay whole begin; null if there are none. */
    firstKeptEntryId: string | null;
    /** Atomic's: the last entry that `summary` accounts for. */
    coveredThroughEntryId?: string;
    tokensBefore: number;
    /** Every system patch before this entry, as one. */
    systemMessage?: SystemMessage;
  };
  /** `fromId` is the leaf that was left, or "root". */
  branch_summary: Summary & { fromId: string };
  /** Changes what the model sees of an earlier message. History, display and totals keep the original. */
  context_edit: { targetId: string; replacement: Replacement };
  /** An extension's state, which the model never sees. */
  custom: { customType: string; data?: unknown };
  custom_message: Omit<CustomMessage, "role" | "timestamp">;
  label: { targetId: string; label?: string };
  session_info: { name?: string };
  /** Spending that belongs to no message. */
  usage: { kind: string; provider: string; model: string; usage: Usage; note?: string };
  /** How early Atomic compacted. It is read, never written. */
  context_compaction: { deletedTargets: { kind: "entry" | "content_block"; entryId: string; blockIndex?: number }[] };
}

type EntryType = keyof EntryFields;

/** An entry that has no place in the tree yet. */
export type EntryDraft<Type extends EntryType = EntryType> = {
  [Each in Type]: { type: Each } & EntryFields[Each];
}[Type];
export type SessionEntry<Type extends EntryType = EntryType> = EntryDraft<Type> & EntryLink;

export type CompactionEntry = SessionEntry<"compaction">;
export type BranchSummaryEntry = SessionEntry<"branch_summary">;
export type UsageEntry = SessionEntry<"usage">;
export type CustomEntry<Data = unknown> = SessionEntry<"custom"> & { data?: Data };

/** The `customType` of the entry that records a move in the tree. Its parent is the new leaf. */
export const LEAF_MARKER = "atomic.leaf";

export function isLeafMarker(entry: SessionEntry): boolean {
  return entry.type === "custom" && entry.customType === LEAF_MARKER;
}

// Custom entries whose data lists other entries. From then on the model sees only pointers to those, or always sees
// them whole, or sees them as it does any other.
export const PRUNE_MARKER = "atomic.prune";
export const PIN_MARKER = "atomic.pin";
export const UNPIN_MARKER = "atomic.unpin";

/** The entries that `entry` lists, if it is one of these markers. */
export function markedBy(entry: SessionEntry, ...markers: string[]): string[] {
  return entry.type === "custom" && markers.includes(entry.customType) && Array.isArray(entry.data) ? entry.data : [];
}

/** The `strategy` in the details of a compaction that only deleted lines. */
export const VERBATIM_STRATEGY = "verbatim-lines";

/** The message that an entry adds to the conversation, if it adds one. */
export function messageOfEntry(entry: SessionEntry): AgentMessage | undefined {
  if (entry.type === "message") return entry.message;
  const timestamp = Date.parse(entry.timestamp);
  switch (entry.type) {
    case "custom_message": {
      const { customType, content, display, details, excludeFromContext } = entry;
      const optional = { ...(details !== undefined && { details }), ...(excludeFromContext && { excludeFromContext }) };
      return { role: "custom", customType, content, display, ...optional, timestamp };
    }
    case "branch_summary":
      return entry.summary
        ? { role: "branchSummary", summary: entry.summary, fromId: entry.fromId, timestamp }
        : undefined;
    case "compaction": {
      const { summary, tokensBefore, details } = entry;
      const verbatim = isJsonObject(details) && details.strategy === VERBATIM_STRATEGY;
      return { role: "compactionSummary", summary, tokensBefore, ...(verbatim && { verbatim }), timestamp };
    }
    default:
      return undefined;
  }
}

export function usageOf(entry: SessionEntry): Usage | undefined {
  const spender = entry.type === "message" ? entry.message : entry;
  return "usage" in spender ? spender.usage : undefined;
}
