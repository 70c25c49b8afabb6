// Decides which lines a page of hits shows. A few hits get what is needed to edit them; many get one line each.

import { innermostAt } from "../syntax/outline.ts";
import { includesLine, type LineRange, mergeRanges, padRanges } from "../text/line-ranges.ts";
import { CONTEXT_ROW_BYTES } from "../text/row-page.ts";
import type { Searched } from "./find-hits.ts";

/** Up to this many hits in source files are shown with what is around them. */
const FEW_HITS = 8;
/** Reading a definition takes another request, which costs more than this many lines. */
const LONGEST_WHOLE_DEFINITION = 60;
const LINES_FOR_DEFINITIONS = 120;
const ROW_OVERHEAD_BYTES = 6;
const LABEL_BYTES = 24;

interface Padding {
  before: number;
  after: number;
}

export interface Choice {
  /** The room for all the rows, in bytes. */
  room: number;
  padding: Padding;
  /** The caller named the padding, so every hit gets that and no more. */
  isFixed: boolean;
}

/** The lines to show of each file. */
export function chooseRows(files: readonly Searched[], { room, padding, isFixed }: Choice): LineRange[][] {
  const sources = files.filter(({ role, hits }) => role === "source" && hits.length > 0);
  const foremost = sources.length > 0 ? sources : files;
  const isFew = (some: readonly Searched[]): boolean =>
    some.reduce((sum, { hits }) => sum + hits.length, 0) <= FEW_HITS;
  const padded = new Set(isFixed ? files : isFew(foremost) ? foremost : []);
  const whole = isFixed ? new Map() : wholeDefinitions(foremost, isFew(foremost));

  const rangesOf = (file: Searched, most: number): LineRange[] => {
    const definitions: LineRange[] = whole.get(file) ?? [];
    const hits = file.hits
      .slice(0, most)
      .filter(({ line }) => !includesLine(definitions, line))
      .map(({ line }): LineRange => [line, line]);
    const around = padded.has(file) ? padRanges(hits, padding.before, padding.after, file.lines.length) : hits;
    return mergeRanges([...definitions, ...around]);
  };
  const fits = (most: number): boolean =>
    files.reduce((sum, file) => sum + bytesOf(file, rangesOf(file, most)), 0) <= room;

  // Every file gets the same number of hits, as many as fit.
  let [low, high] = [1, Math.min(room / ROW_OVERHEAD_BYTES, Math.max(...files.map(({ hits }) => hits.length)))];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return files.map((file) => rangesOf(file, low));
}

/** Short definitions whose own name is hit come first; then, if hits are few, those that hold one. */
function wholeDefinitions(files: readonly Searched[], isFew: boolean): Map<Searched, LineRange[]> {
  const holders = files.flatMap((file) =>
    file.hits.slice(0, LINES_FOR_DEFINITIONS).flatMap(({ line }) => {
      const definition = innermostAt(file.outline, line);
      return definition ? [{ file, range: definition.range, isNamed: definition.line === line }] : [];
    }),
  );
  const named = holders.filter(({ isNamed, range }) => isNamed && range[0] < range[1]);
  // A pattern that matches many names is a survey of them.
  const wanted = [...(named.length <= FEW_HITS / 2 ? named : []), ...(isFew ? holders : [])];
  const chosen = new Map<Searched, LineRange[]>();
  let linesLeft = LINES_FOR_DEFINITIONS;
  for (const { file, range } of wanted) {
    const ranges = chosen.get(file) ?? [];
    const length = range[1] - range[0] + 1;
    if (ranges.includes(range) || length > Math.min(linesLeft, LONGEST_WHOLE_DEFINITION)) continue;
    chosen.set(file, [...ranges, range]);
    linesLeft -= length;
  }
  return chosen;
}

function bytesOf({ lines, outline }: Searched, ranges: readonly LineRange[]): number {
  let bytes = Math.min(ranges.length, outline.length) * LABEL_BYTES;
  for (const [first, last] of ranges) {
    for (let line = first; line <= last; line++) {
      bytes += Math.min(lines[line - 1]?.length ?? 0, CONTEXT_ROW_BYTES) + ROW_OVERHEAD_BYTES;
    }
  }
  return bytes;
}
