// Events in the life of a session. Of a `session_before_*` event's results, a cancel or else the last one counts.

import type { JsonObject } from "../../../../platform/json-file.ts";
import type { Usage } from "../../../../providers/messages.ts";
import type { BranchSummaryEntry, CompactionEntry, SessionEntry } from "../../../session/entries.ts";
import type { AgentMessage } from "../../../session/messages.ts";

type ReplacementReason = "reload" | "new" | "resume" | "fork";
type CompactionCause = { reason: "manual" | "threshold" | "overflow"; willRetry: boolean };

/** One line of `atomic doctor`. */
export interface Finding {
  status: "good" | "absent" | "warning" | "error";
  text: string;
}

export interface RegisteredMcpServer {
  name: string;
  /** An entry of `mcpServers` in mcp.json. */
  config: JsonObject;
  extensionPath: string;
}

export interface CompactionPreparation {
  messagesToSummarize: AgentMessage[];
  /** The start of a turn whose end is kept. */
  turnPrefixMessages: AgentMessage[];
  isSplitTurn: boolean;
  previousSummary?: string;
  /** The files that the history before the kept messages touched. All that it changed are under `edited`. */
  fileOps: Record<"read" | "written" | "edited", Set<string>>;
  settings: { enabled: boolean; reserveTokens: number; keepRecentTokens: number };
  firstKeptEntryId: string | null;
  tokensBefore: number;
  /** The same history as the lines that verbatim compaction deletes from. */
  region: { lines: readonly string[] };
}

export interface CompactionDraft {
  summary: string;
  firstKeptEntryId: string | null;
  tokensBefore: number;
  details?: unknown;
  usage?: Usage;
}

export interface TreePreparation {
  targetId: string;
  oldLeafId: string | null;
  commonAncestorId: string | null;
  entriesToSummarize: SessionEntry[];
  userWantsSummary: boolean;
}

export interface SessionPayloads {
  project_trust: { cwd: string };
  /** `atomic doctor` is running, with no session. `report` adds a section to what it prints. */
  doctor: { report(title: string, findings: Finding[]): void };
  session_start: { reason: "startup" | ReplacementReason; previousSessionFile?: string };
  session_shutdown: { reason: "quit" | ReplacementReason; targetSessionFile?: string };
  resources_discover: { cwd: string; reason: "startup" | "reload" };
  session_info_changed: { name: string | undefined };
  session_before_switch: { reason: "new" | "resume"; targetSessionFile?: string };
  /** The user asked for a reload, which stops whatever extensions have running. */
  session_before_reload: { reason: "reload" };
  session_before_fork: { entryId: string; position: "before" | "at" };
  session_before_compact: CompactionCause & {
    preparation: CompactionPreparation;
    parameters: { compression_ratio: number; preserve_recent: number; query?: string };
    branchEntries: readonly SessionEntry[];
    customInstructions?: string;
    signal: AbortSignal;
  };
  session_compact: CompactionCause & { compactionEntry: CompactionEntry; fromExtension: boolean };
  session_compact_failed: CompactionCause & { errorMessage?: string; aborted: boolean; fromExtension: boolean };
  session_before_tree: { preparation: TreePreparation; signal: AbortSignal };
  session_tree: {
    newLeafId: string | null;
    oldLeafId: string | null;
    summaryEntry?: BranchSummaryEntry;
    fromExtension?: boolean;
  };
  mcp_servers_change: { servers: RegisteredMcpServer[] };
}

export interface SessionResults {
  /** The first yes or no decides. */
  project_trust: { trusted: "yes" | "no" | "undecided"; remember?: boolean };
  resources_discover: { skillPaths?: string[]; promptPaths?: string[]; themePaths?: string[] };
  session_before_switch: { cancel?: boolean };
  session_before_reload: { cancel?: boolean };
  session_before_fork: { cancel?: boolean };
  /** `compaction` is a summary; `compactedText` is what survives of `preparation.region`. */
  session_before_compact: { cancel?: boolean; compaction?: CompactionDraft; compactedText?: string };
  session_before_tree: {
    cancel?: boolean;
    summary?: { summary: string; details?: unknown; usage?: Usage };
    customInstructions?: string;
    replaceInstructions?: boolean;
    label?: string;
  };
}
