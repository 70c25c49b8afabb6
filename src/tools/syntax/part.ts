import type { LineRange } from "../text/line-ranges.ts";

/** The name that selects a file's import statements. */
export const IMPORTS = "imports";

/** A definition in code, or a section of prose. */
export interface Part {
  name: string;
  /** The line that holds the name. */
  line: number;
  /** All of it, with the comments and decorators above it. */
  range: LineRange;
}
