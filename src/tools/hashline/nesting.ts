// Which lines enclose which, in any language: by indentation, and by the headings of Markdown, INI and TOML.

import { hasHeadings } from "../syntax/headings.ts";
import { indentOf } from "./brackets.ts";

export interface Block {
  /** Its header's index in the lines. */
  start: number;
  /** The index after its last line. */
  end: number;
  parent: Block | undefined;
  /** Equal for two blocks whose own headers and enclosing headers all read the same. */
  path: bigint;
  /** It says nothing of which block this is, as an object's `{` in a list does not. */
  isNameless: boolean;
}

const SECTION = /^\[.*\]\s*$/;
const HEADING_LEVELS = 6;

/** The block that each line opens. A blank line has that of the line above it. */
export function blocksOf(name: string, lines: readonly string[]): (Block | undefined)[] {
  const isProse = hasHeadings(name);
  const open: (Block & { depth: number })[] = [];
  return lines.map((line, start) => {
    if (!line.trim()) return open.at(-1);
    const depth = depthOf(line, isProse);
    const closeWhile = (test: (depth: number) => boolean): void => {
      for (let top = open.at(-1); top && test(top.depth); top = open.at(-1)) {
        top.end = start;
        open.pop();
      }
    };
    closeWhile((other) => other > depth);
    const above = open.at(-1);
    const continues = above?.depth === depth && isContinuation(line.trim(), lines[above.start]?.trim() ?? "");
    if (!continues) closeWhile((other) => other === depth);
    const parent = open.at(-1);
    const isNameless = parent !== undefined && !continues && !/[\p{L}\p{N}]/u.test(line);
    const path = Bun.hash.wyhash(line.trimEnd(), parent?.path);
    open.push({ start, end: lines.length, parent, path, isNameless, depth });
    return open.at(-1);
  });
}

function depthOf(line: string, isProse: boolean): number {
  const level = isProse ? /^(#+) /.exec(line)?.[1]?.length : undefined;
  if (level) return level - HEADING_LEVELS - 1;
  if (!isProse && SECTION.test(line)) return -1;
  // YAML lets a list sit at the depth of its key.
  return indentOf(line) + (/^\s*-(\s|$)/.test(line) ? 0.5 : 0);
}

/** As `): Result {`, `} else {` and a brace on its own line go on with the line above, and a function with its decorator. */
function isContinuation(line: string, above: string): boolean {
  return /^[)\]}]/.test(line) || (line === "{" && !/[,;}]$/.test(above)) || /^(@|#\[)/.test(above);
}
