// Turns a section's hunks into splices of the snapshot that its tag names.

import { UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import type { LineRange } from "../text/line-ranges.ts";
import { inApplyOrder, type Splice } from "../text/splice.ts";
import type { Hunk } from "./script.ts";
import type { BlockEnds, Syntax } from "./syntax.ts";

export interface ResolvedHunk extends Splice {
  hunk: Hunk;
}

export interface Resolution {
  splices: ResolvedHunk[];
  notes: string[];
}

export async function resolveHunks(
  hunks: readonly Hunk[],
  lines: readonly string[],
  syntax: Syntax,
): Promise<Resolution> {
  const openers = hunks.flatMap(({ place }) =>
    place.kind === "block" || place.kind === "after block" ? [place.line] : [],
  );
  const blockEnds = await syntax.blockEnds(lines, openers);
  const notes: string[] = [];
  const splices: ResolvedHunk[] = [];
  for (const hunk of hunks) {
    const [, last] = namedRange(hunk) ?? [0, 0];
    if (last > lines.length) {
      const remedy = "Use the numbers that were shown, or `insert tail:` to add at the end.";
      throw new UserError(
        `\`${hunk.label}\` is past the end of the file, which has ${plural(lines.length, "line")}. ${remedy}`,
      );
    }
    splices.push({ ...locate(hunk, lines.length, blockEnds, notes), rows: hunk.rows, hunk });
  }
  // Head and tail rows go outside any others that are inserted at the ends.
  const outwardness = ({ hunk }: ResolvedHunk): number => (hunk.place.kind === "tail" ? 1 : 0);
  const ordered = inApplyOrder(splices.toSorted((a, b) => outwardness(a) - outwardness(b)));
  const clash = findOverlap(ordered);
  if (clash) {
    const [outer, inner] = clash;
    throw new UserError(
      `\`${inner.hunk.label}\` falls within lines ${outer.start + 1}-${outer.start + outer.removed}, which ` +
        `\`${outer.hunk.label}\` takes. Every number refers to the file as it was shown; make the two one hunk.`,
    );
  }
  return { splices: ordered, notes };
}

/** The lines whose numbers the hunk gives. */
export function namedRange({ place }: Hunk): LineRange | undefined {
  if (place.kind === "lines") return [place.first, place.last];
  return "line" in place ? [place.line, place.line] : undefined;
}

export function findOverlap<T extends Splice>(ordered: readonly T[]): [T, T] | undefined {
  for (const [index, later] of ordered.entries()) {
    const earlier = ordered[index - 1];
    if (earlier && later.start < earlier.start + earlier.removed) return [earlier, later];
  }
  return undefined;
}

function locate(hunk: Hunk, lineCount: number, blockEnds: BlockEnds, notes: string[]): Omit<Splice, "rows"> {
  const { place, label } = hunk;
  switch (place.kind) {
    case "head":
      return { start: 0, removed: 0 };
    case "tail":
      return { start: lineCount, removed: 0 };
    case "before":
      return { start: place.line - 1, removed: 0, leadsNext: true };
    case "after":
      return { start: place.line, removed: 0 };
    case "lines":
      return { start: place.first - 1, removed: place.last - place.first + 1 };
    case "block":
    case "after block": {
      const end = blockEnds.get(place.line);
      if (end !== undefined) {
        const length = end - place.line + 1;
        notes.push(`${label} → resolved lines ${place.line}-${end} (${plural(length, "line")})`);
        return place.kind === "block" ? { start: place.line - 1, removed: length } : { start: end, removed: 0 };
      }
      const problem = `no block opens on line ${place.line} (it is blank or a closer, is part of a larger construct, has a syntax error, or the language is unknown)`;
      if (place.kind === "block") {
        throw new UserError(`\`${label}\`: ${problem}. Give the range, as in \`${hunk.verb} N..M\`.`);
      }
      notes.push(`Warning: ${label}: ${problem}, so the rows went directly after that line.`);
      return { start: place.line, removed: 0 };
    }
  }
}
