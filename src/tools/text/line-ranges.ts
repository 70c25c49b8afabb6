/** The first and last of some lines, counted from 1. */
export type LineRange = [first: number, last: number];

/** Sorted, with ranges that touch joined and empty ones dropped. */
export function mergeRanges(ranges: readonly LineRange[]): LineRange[] {
  const merged: LineRange[] = [];
  for (const [first, last] of ranges.filter(([from, to]) => from <= to).sort(([a], [b]) => a - b)) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function intersectRanges(ranges: readonly LineRange[], [from, to]: LineRange): LineRange[] {
  return ranges
    .filter(([first, last]) => first <= to && last >= from)
    .map(([first, last]) => [Math.max(first, from), Math.min(last, to)]);
}

export function subtractRanges(ranges: readonly LineRange[], taken: readonly LineRange[]): LineRange[] {
  const holes = mergeRanges(taken);
  return mergeRanges(ranges).flatMap((range) => {
    const rest: LineRange[] = [];
    let next = range[0];
    for (const [first, last] of intersectRanges(holes, range)) {
      rest.push([next, first - 1]);
      next = last + 1;
    }
    return mergeRanges([...rest, [next, range[1]]]);
  });
}

/** Each range with lines of context around it, within a text of `lineCount` lines. */
export function padRanges(ranges: readonly LineRange[], before: number, after: number, lineCount: number): LineRange[] {
  return mergeRanges(ranges.map(([first, last]) => [Math.max(1, first - before), Math.min(lineCount, last + after)]));
}

export function includesLine(ranges: readonly LineRange[], line: number): boolean {
  return ranges.some(([first, last]) => first <= line && line <= last);
}

export function describeRanges(ranges: readonly LineRange[]): string {
  return ranges.map(([first, last]) => `${first}-${Number.isFinite(last) ? last : ""}`).join(",");
}
