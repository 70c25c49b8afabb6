// An edit is confirmed by what the model did not type: where its rows now lie, and the lines that they join.

import { plural } from "../../platform/plural.ts";
import { type LineRange, mergeRanges } from "../text/line-ranges.ts";
import type { RowPage } from "../text/row-page.ts";
import { type Splice, writtenRanges } from "../text/splice.ts";

/** A blank line says nothing of the place, so a join reaches this far for one with text. */
const MAX_JOIN_LINES = 3;
const STYLE = () => ({ maxBytes: 240 });
const MAX_LISTED_RANGES = 12;

export interface EditSplice extends Splice {
  /** Its rows came from a pattern, so the model has not seen them. */
  isComputed?: boolean;
}

export interface Confirmation {
  /** The file after the edit. */
  lines: readonly string[];
  splices: readonly EditSplice[];
  /** False where the call itself quoted the lines around each change. */
  showsJoins: boolean;
  /** How many computed rows to show. */
  samples: number;
}

interface Place {
  splice: EditSplice;
  range: LineRange;
}

export function confirm(page: RowPage, { lines, splices, showsJoins, samples }: Confirmation): void {
  const places = writtenRanges(splices).map((range, index) => ({ range, splice: splices[index] as EditSplice }));
  const { typed = [], computed = [] } = Object.groupBy(places, ({ splice }) =>
    splice.isComputed ? "computed" : "typed",
  );
  if (showsJoins) showJoins(page, lines, typed);
  else if (typed.length > 0) page.note(`[${typed.map(describePlace).join("; ")}]`);
  if (computed.length > 0) showComputed(page, lines, computed, samples);
}

function showJoins(page: RowPage, lines: readonly string[], places: readonly Place[]): void {
  const reach = (from: number, step: 1 | -1): number => {
    let line = from;
    while (lines[line - 1]?.trim() === "" && Math.abs(line - from) < MAX_JOIN_LINES - 1) line += step;
    return line;
  };
  let unshown = 1;
  for (const [index, place] of places.entries()) {
    const [first, last] = place.range;
    const nextFirst = places[index + 1]?.range[0] ?? lines.length + 1;
    if (!page.addRanges(lines, [[Math.max(unshown, reach(first - 1, -1)), first - 1]], STYLE)) {
      page.note("[The edit was applied in full; the rest of it is not shown.]");
      return;
    }
    page.note(`[${describePlace(place)}]`);
    unshown = Math.min(reach(last + 1, 1) + 1, nextFirst);
    page.addRanges(lines, [[last + 1, unshown - 1]], STYLE);
  }
}

function describePlace({ splice, range }: Place): string {
  return splice.rows.length > 0
    ? `${describeRange(range)} written`
    : `${plural(splice.removed, "line")} deleted after ${range[1]}`;
}

function describeRange([first, last]: LineRange): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

function showComputed(page: RowPage, lines: readonly string[], places: readonly Place[], samples: number): void {
  const ranges = mergeRanges(places.map(({ range }) => range));
  const numbers = ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, n) => first + n));
  const lengthens = places.reduce((sum, { splice }) => sum + splice.rows.length - splice.removed, 0);
  if (numbers.length > samples || lengthens !== 0) {
    const listed = ranges.slice(0, MAX_LISTED_RANGES).map(describeRange).join(",");
    const where = listed && `: ${listed}${ranges.length > MAX_LISTED_RANGES ? ",…" : ""}`;
    const length = lengthens === 0 ? "" : `; the file now has ${plural(lines.length, "line")}`;
    page.note(`[${plural(numbers.length, "line")} changed${where}${length}]`);
  }
  page.addRanges(
    lines,
    numbers.slice(0, samples).map((number) => [number, number]),
    STYLE,
  );
}
