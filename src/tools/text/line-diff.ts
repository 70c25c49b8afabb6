import { type ArrayChange, diffArrays } from "diff";
import type { Splice } from "./splice.ts";

/** The search is quadratic in the number of differing lines. Past this many, texts are first cut at unique lines. */
const MAX_EDIT_LENGTH = 1_000;

/** The splices that turn `before` into `after`. */
export function diffLines(before: readonly string[], after: readonly string[], offset = 0): Splice[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const old = before.slice(head, before.length - tail);
  const fresh = after.slice(head, after.length - tail);
  const start = offset + head;
  if (old.length === 0 && fresh.length === 0) return [];
  const whole = [{ start, removed: old.length, rows: fresh }];
  if (old.length === 0 || fresh.length === 0) return whole;
  const runs = diffArrays(old, fresh, { maxEditLength: MAX_EDIT_LENGTH });
  return runs ? splicesOfRuns(runs, start) : (splicesBetweenLandmarks(old, fresh, start) ?? whole);
}

/** The splices that runs of added, removed and unchanged lines stand for, where `offset` lines come before them. */
export function splicesOfRuns(runs: readonly Omit<ArrayChange<string>, "count">[], offset: number): Splice[] {
  const splices: Splice[] = [];
  let position = offset;
  let open: (Splice & { rows: string[] }) | undefined;
  for (const { added, removed, value } of runs) {
    open = added || removed ? (open ?? { start: position, removed: 0, rows: [] }) : undefined;
    if (open && open !== splices.at(-1)) splices.push(open);
    if (added) open?.rows.push(...value);
    else position += value.length;
    if (open) open.removed = position - open.start;
  }
  return splices;
}

/** Pairs the lines that occur once in each text, in order, and compares what lies between them. */
function splicesBetweenLandmarks(before: string[], after: string[], offset: number): Splice[] | undefined {
  const inAfter = uniquePositions(after);
  const stretches: Splice[][] = [];
  let oldNext = 0;
  let newNext = 0;
  for (const [line, oldAt] of uniquePositions(before)) {
    const newAt = inAfter.get(line);
    if (newAt === undefined || newAt < newNext) continue;
    stretches.push(diffLines(before.slice(oldNext, oldAt), after.slice(newNext, newAt), offset + oldNext));
    oldNext = oldAt + 1;
    newNext = newAt + 1;
  }
  if (oldNext === 0) return undefined;
  return [...stretches.flat(), ...diffLines(before.slice(oldNext), after.slice(newNext), offset + oldNext)];
}

function uniquePositions(lines: readonly string[]): Map<string, number> {
  const positions = new Map<string, number>();
  for (const [index, line] of lines.entries()) positions.set(line, positions.has(line) ? -1 : index);
  return new Map([...positions].filter(([, index]) => index >= 0));
}

/** The same edit, without the rows that only repeat the lines they replace. */
export function narrowSplices(lines: readonly string[], splices: readonly Splice[]): Splice[] {
  return splices.flatMap((splice) => {
    const { start, removed, rows } = splice;
    return removed === 0 ? [splice] : diffLines(lines.slice(start, start + removed), rows, start);
  });
}
