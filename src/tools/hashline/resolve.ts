// Turns a section's hunks into splices of the snapshot that its tag names.

import type { UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import { refusal } from "../files/file-errors.ts";
import type { LineRange } from "../text/line-ranges.ts";
import { findOverlap, inApplyOrder, type Splice } from "../text/splice.ts";
import type { Hunk } from "./script.ts";
import { blockEnds } from "./syntax.ts";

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
  name: string,
): Promise<Resolution> {
  const fail = (hunk: Hunk, problem: string): UserError => refusal(`${name}: \`${hunk.label}\`${problem}`);
  const openers = hunks.flatMap(({ place }) =>
    place.kind === "block" || place.kind === "after block" ? place.line : [],
  );
  const ends = await blockEnds(name, lines, openers);
  const notes: string[] = [];

  function locate(hunk: Hunk): Omit<Splice, "rows"> {
    const { place, label } = hunk;
    const [first, last] = namedRange(hunk) ?? [0, 0];
    if (last > lines.length) {
      const remedy = "Use the numbers that were shown, or `insert tail:` to add at the end.";
      throw fail(hunk, ` is past the end of the file, which has ${plural(lines.length, "line")}. ${remedy}`);
    }
    if (place.kind === "lines") return { start: first - 1, removed: last - first + 1 };
    if (place.kind === "before") return { start: first - 1, removed: 0, leadsNext: true };
    if (place.kind === "tail") return { start: lines.length, removed: 0 };
    if (place.kind === "head" || place.kind === "after") return { start: last, removed: 0 };

    const end = ends.get(first);
    if (end !== undefined) {
      notes.push(`${label} → resolved lines ${first}-${end} (${plural(end - first + 1, "line")})`);
      return place.kind === "block" ? { start: first - 1, removed: end - first + 1 } : { start: end, removed: 0 };
    }
    const problem = `no block opens on line ${first} (it is blank or a closer, is part of a larger construct, has a syntax error, or the language is unknown)`;
    if (place.kind === "block") throw fail(hunk, `: ${problem}. Give the range, as in \`${hunk.verb} N..M\`.`);
    notes.push(`Warning: ${label}: ${problem}, so the rows went directly after that line.`);
    return { start: first, removed: 0 };
  }

  const located = hunks.map((hunk) => ({ ...locate(hunk), rows: hunk.rows, hunk }));
  // Tail rows go below any others that are inserted at the end.
  const isTail = ({ hunk }: ResolvedHunk): number => Number(hunk.place.kind === "tail");
  const splices = inApplyOrder(located.sort((a, b) => isTail(a) - isTail(b)));
  const [outer, inner] = findOverlap(splices) ?? [];
  if (!outer || !inner) return { splices, notes };
  const taken = `lines ${outer.start + 1}-${outer.start + outer.removed}, which \`${outer.hunk.label}\` takes`;
  throw fail(
    inner.hunk,
    ` falls within ${taken}. Every number refers to the file as it was shown; make the two one hunk.`,
  );
}

/** The lines whose numbers the hunk gives. */
export function namedRange({ place }: Hunk): LineRange | undefined {
  if (place.kind === "lines") return [place.first, place.last];
  return "line" in place ? [place.line, place.line] : undefined;
}
