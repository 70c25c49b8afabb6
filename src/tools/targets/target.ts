// The one interface behind read, search and write, with a module for each kind of thing that a path can name.

import type { ReadDetails, WriteDetails } from "../details.ts";
import type { LineRange } from "../text/line-ranges.ts";
import type { ToolResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import type { Selector } from "./selector.ts";

/** Something to search. `ranges` keeps only the hits on those lines. */
export type SearchSource = { name: string; ranges?: LineRange[] | undefined } & (
  | { kind: "path"; path: string }
  | { kind: "text"; lines: string[]; whySkipped?: string | undefined }
);

export interface Target {
  /** `window` overrides the lines that the address selects. */
  read(window?: Selector): Promise<ToolResult<ReadDetails>>;
  write(content: string): Promise<ToolResult<WriteDetails>>;
  searchSources(): Promise<SearchSource[]>;
}

export interface TargetContext {
  session: ToolSession;
  signal: AbortSignal;
  toolCallId?: string;
  isForProgram?: boolean | undefined;
}
