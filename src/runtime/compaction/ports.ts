// What compaction needs of the agent around it, and what it tells it.

import type { Usage } from "../../providers/messages.ts";
import type { Model, ModelChoice, ThinkingLevel } from "../../providers/model.ts";
import type { Completion, ModelContext, StreamOptions } from "../../providers/stream.ts";
import type { Settings } from "../config/settings.ts";
import type { EventResult, ExtensionEvent } from "../extensions/api/events.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { VerbatimDetails } from "./verbatim/details.ts";

export type CompactionReason = "manual" | "threshold" | "overflow";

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
  | {
      type: "summarization_retry_scheduled";
      attempt: number;
      maxAttempts: number;
      delayMs: number;
      errorMessage: string;
    }
  | ({ type: "summarization_retry_attempt_start" } & RetrySource)
  | { type: "summarization_retry_finished" };

type Hook =
  "session_before_compact" | "session_compact" | "session_compact_failed" | "session_before_tree" | "session_tree";

interface CompactionHooks {
  has(type: Hook): boolean;
  emit<Type extends Hook>(event: ExtensionEvent<Type> & { type: Type }): Promise<EventResult<Type> | undefined>;
}

export interface CompactionPorts {
  session: SessionManager;
  models: {
    complete(model: Model, context: ModelContext, options?: StreamOptions): Promise<Completion>;
    /** Throws if nothing matches. */
    resolve(pattern: string): ModelChoice;
  };
  /** A function, since a reload replaces the extensions. */
  hooks(): CompactionHooks;
  settings(): Settings;
  model(): Model | undefined;
  thinkingLevel(): ThinkingLevel;
  emit(event: CompactionEvent): void;
}
