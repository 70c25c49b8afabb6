// What a compaction gives, and what it tells of its progress.

import type { Usage } from "../../providers/messages.ts";
import type { VerbatimDetails } from "./verbatim/details.ts";

export type CompactionReason = "manual" | "threshold" | "overflow";

/** A compaction that is ready to be stored, whoever made it. */
export interface Draft extends Pick<CompactionResult, "summary" | "usage" | "warning"> {
  /** A summary's details. */
  details?: unknown;
  /** The details of a compaction that only deleted lines. */
  verbatim?: VerbatimDetails;
  /** Where the tail starts, if not where it was prepared to. */
  firstKeptEntryId?: string | null;
}

/** pi's fields, and after a verbatim compaction Atomic's too. */
export interface CompactionResult
  extends Partial<Pick<VerbatimDetails, "promptVersion" | "parameters" | "rung" | "stats">> {
  summary: string;
  firstKeptEntryId: string | null;
  tokensBefore: number;
  estimatedTokensAfter: number;
  usage?: Usage;
  details: unknown;
  compactedText?: string;
  /** It worked, but not as well as it should have. Show this to the user. */
  warning?: string;
}

export type ScheduledRetry = { attempt: number; maxAttempts: number; delayMs: number; errorMessage: string };
export type RetrySource = { source: "compaction"; reason: CompactionReason } | { source: "branchSummary" };

export type CompactionEvent =
  | { type: "compaction_start"; reason: CompactionReason }
  | {
      type: "compaction_end";
      reason: CompactionReason;
      result?: CompactionResult;
      aborted: boolean;
      willRetry: boolean;
      errorMessage?: string;
    }
  | ({ type: "summarization_retry_scheduled" } & ScheduledRetry)
  | ({ type: "summarization_retry_attempt_start" } & RetrySource)
  | { type: "summarization_retry_finished" };
