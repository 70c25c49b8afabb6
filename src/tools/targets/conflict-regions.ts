import type { LineRange } from "../text/line-ranges.ts";

export interface ConflictRegion {
  /** From the <<<<<<< line to the >>>>>>> line. */
  range: LineRange;
  ours: string[];
  /** Only where git's conflict style is diff3 or zdiff3. */
  base?: string[];
  theirs: string[];
}

/** Complete regions only. Markers of another length than the opening one are text: git lengthens nested ones. */
export function findConflicts(lines: readonly string[]): ConflictRegion[] {
  const regions: ConflictRegion[] = [];
  let open: { first: number; size: number; sides: Map<string, string[]>; side: string[] } | undefined;
  for (const [index, line] of lines.entries()) {
    const marker = /^(<{7,}|\|{7,}|>{7,})(?= |$)|^={7,}(?=\s*$)/.exec(line)?.[0] ?? "";
    const sign = marker.charAt(0);
    if (sign === "<" && (!open || marker.length <= open.size)) {
      const side: string[] = [];
      open = { first: index + 1, size: marker.length, sides: new Map([[sign, side]]), side };
    } else if (!open) {
    } else if (marker.length !== open.size || (sign !== ">" && open.sides.has("="))) {
      open.side.push(line);
    } else if (sign === ">") {
      const [ours, base, theirs] = [open.sides.get("<"), open.sides.get("|"), open.sides.get("=")];
      if (ours && theirs) regions.push({ range: [open.first, index + 1], ours, theirs, ...(base && { base }) });
      open = undefined;
    } else {
      open.side = [];
      open.sides.set(sign, open.side);
    }
  }
  return regions;
}
