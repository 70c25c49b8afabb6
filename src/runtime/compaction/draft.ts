import type { Usage } from "../../providers/messages.ts";
import type { VerbatimDetails } from "./verbatim/details.ts";

/** A compaction that is ready to be stored, whoever made it. */
export interface Draft {
  summary: string;
  /** A summary's details. */
  details?: unknown;
  /** The details of a compaction that only deleted lines. */
  verbatim?: VerbatimDetails;
  /** Where the tail starts, if not where it was prepared to. */
  firstKeptEntryId?: string | null;
  usage?: Usage;
  fromExtension?: boolean;
  warning?: string;
}
