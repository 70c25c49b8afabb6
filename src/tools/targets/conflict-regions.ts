import type { LineRange } from "../text/line-ranges.ts";

export interface ConflictRegion {
  /** From the <<<<<<< line to the >>>>>>> line. */
  range: LineRange;
  ours: string[];
  /** Only where git's conflict style is diff3 or zdiff3. */
  base?: string[];
  theirs: string[];
}

/** Complete regions only. Git lengthens the markers of nested ones, so those of another length are text. */
export function findConflicts(lines: readonly string[]): ConflictRegion[] {
  const regions: ConflictRegion[] = [];
  let open: { index: number; size: number } | undefined;
  for (const [index, line] of lines.entries()) {
    const size = /^<{7,}(?= |$)/.exec(line)?.[0].length;
    if (size && (!open || size <= open.size)) open = { index, size };
    if (!open || !isMarker(line, ">", open.size)) continue;
    const sides = sidesOf(lines.slice(open.index + 1, index), open.size);
    if (sides) regions.push({ range: [open.index + 1, index + 1], ...sides });
    open = undefined;
  }
  return regions;
}

/** Undefined unless exactly one line could be the divider: a heading's underline can look just like it. */
function sidesOf(inner: string[], size: number): Omit<ConflictRegion, "range"> | undefined {
  const isDivider = (line: string): boolean => line.trimEnd() === "=".repeat(size);
  const divider = inner.findIndex(isDivider);
  if (divider < 0 || divider !== inner.findLastIndex(isDivider)) return undefined;
  const [above, theirs] = [inner.slice(0, divider), inner.slice(divider + 1)];
  const baseMarker = above.findIndex((line) => isMarker(line, "|", size));
  return baseMarker < 0
    ? { ours: above, theirs }
    : { ours: above.slice(0, baseMarker), base: above.slice(baseMarker + 1), theirs };
}

function isMarker(line: string, sign: string, size: number): boolean {
  return `${line} `.startsWith(`${sign.repeat(size)} `);
}
