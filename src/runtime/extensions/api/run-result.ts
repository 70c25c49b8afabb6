import type { Usage } from "../../../providers/messages.ts";

export interface RunResult {
  status: "completed" | "aborted" | "error" | "limit";
  /** Why it did not complete. */
  reason?: string;
  /** What the run handed in as data. Where this key is set, print mode prints it and never the answer. */
  value?: unknown;
  /** Requests to a model. This, `usage` and `cost` include the run's children. */
  turns: number;
  usage: Usage;
  /** In dollars; null if a model with no known price was used. */
  cost: number | null;
  durationMs: number;
}

/** What an extension may say of a run. */
export type ResultPatch = Partial<Pick<RunResult, "status" | "reason" | "value">>;
