// The `details` of the built-in tools' results. Sessions store them, so a stored one may lack any field.

import type { Truncation } from "./output/truncate.ts";
import type { LineRange } from "./text/line-ranges.ts";

export type TruncationDetails = Omit<Truncation, "content">;

/** A tag that a result gave out, with what is needed to honour it after a resume. */
export interface SnapshotRecord {
  /** The file's real path. */
  path: string;
  tag: string;
  hash: string;
  /** The line ranges that the model has been shown. */
  shown: LineRange[];
}

interface Tagging {
  snapshots?: SnapshotRecord[];
}

export interface ReadDetails extends Tagging {
  meta: { source: "file" | "directory" | "image" | "document" | "archive" | "sqlite" | "resource"; sourcePath: string };
  truncation?: TruncationDetails;
  isDirectory?: boolean;
}

export interface WriteDetails extends Tagging {
  resolvedPath: string;
  madeExecutable?: boolean;
  /** A unified diff, where existing text was replaced and the diff is not huge. */
  patch?: string;
}

export interface EditDetails extends Tagging {
  /** Rows of `+N text`, `-N text` and ` N text`. Where several files changed, each file's rows follow a `[path]` row. */
  diff: string;
  /** A unified diff of every file. */
  patch: string;
  firstChangedLine?: number;
  /** The changed files, as the model names them. */
  paths: string[];
}

export interface ShellDetails {
  timeoutSeconds: number;
  requestedTimeoutSeconds?: number;
  wallTimeMs: number;
  /** Only if it is not zero. */
  exitCode?: number;
  truncation?: TruncationDetails;
  fullOutputPath?: string;
}

export interface FindDetails {
  scopePath: string;
  fileCount: number;
  files: string[];
  resultLimitReached?: number;
  timedOut?: boolean;
}

export interface SearchDetails extends Tagging {
  scopePath: string;
  matchCount: number;
  fileCount: number;
  files: string[];
  fileMatches: Record<string, number>;
  missingPaths?: string[];
  fileLimitReached?: number;
}

export interface GrepDetails {
  matchLimitReached?: number;
  linesTruncated?: boolean;
}

export interface LsDetails {
  entryLimitReached?: number;
}

export interface Todo {
  id: string;
  title: string;
  tags: string[];
  status: string;
  created_at: string;
  assigned_to_session?: string | undefined;
  body: string;
}

export interface TodoDetails {
  action: string;
  todo?: Todo;
  todos?: Omit<Todo, "body">[];
  error?: string;
}
