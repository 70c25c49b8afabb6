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

type Place = EditSplice & { range: LineRange };

function placesOf(splices: readonly EditSplice[]): Place[] {
  return writtenRanges(splices).map((range, index) => ({ ...(splices[index] as EditSplice), range }));
}

/** `lines` is the file after the edit. If the call itself quoted the lines around each change, they are not repeated. */
export function confirmTyped(page: RowPage, lines: string[], splices: readonly EditSplice[], isQuoted: boolean): void {
  const places = placesOf(splices).filter(({ isComputed }) => !isComputed);
  if (!isQuoted) showJoins(page, lines, places);
  else if (places.length > 0) page.note(`[${places.map(describePlace).join("; ")}]`);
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

function describePlace({ rows, removed, range }: Place): string {
  return rows.length > 0 ? `${describeRange(range)} written` : `${plural(removed, "line")} deleted after ${range[1]}`;
}

function describeRange([first, last]: LineRange): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

/** Shows up to `samples` of the rows that a pattern made, and says where the others lie. */
export function confirmComputed(page: RowPage, lines: string[], splices: readonly EditSplice[], samples: number): void {
  const places = placesOf(splices).filter(({ isComputed }) => isComputed);
  const ranges = mergeRanges(places.map(({ range }) => range));
  const numbers = ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, n) => first + n));
  const lengthens = places.reduce((sum, { rows, removed }) => sum + rows.length - removed, 0);
  if (numbers.length > samples || lengthens !== 0) {
    const listed = ranges.slice(0, MAX_LISTED_RANGES).map(describeRange).join(",");
    const where = listed && `: ${listed}${ranges.length > MAX_LISTED_RANGES ? ",…" : ""}`;
    const length = lengthens === 0 ? "" : `; the file now has ${plural(lines.length, "line")}`;
    page.note(`[${plural(numbers.length, "line")} changed${where}${length}]`);
  }
  for (const number of numbers.slice(0, samples)) page.add(number, lines[number - 1] ?? "", STYLE());
}
