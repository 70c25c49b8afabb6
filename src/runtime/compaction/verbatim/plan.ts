import type { Range } from "../compaction-models.ts";

const RECORD = /^(\d+)\s*[,-]\s*(\d+)$/;
const FILLER = /^(```\w*|none)?$/i;

/**
 * The line numbers that a planner's reply deletes, within `shown`. Undefined if the reply is empty or any line of it
 * is not a range, since a model that strays from the format has not understood the task.
 */
export function parsePlan(reply: string, truncated: boolean, shown: Range): number[] | undefined {
  // The last record of a reply that was cut may be the start of a larger number.
  const whole = truncated ? reply.slice(0, reply.lastIndexOf("\n") + 1) : reply;
  if (whole.trim() === "") return undefined;
  const numbers = new Set<number>();
  for (const line of whole.split("\n").map((text) => text.trim())) {
    if (FILLER.test(line)) continue;
    const ends = RECORD.exec(line)?.slice(1).map(Number);
    if (!ends) return undefined;
    const last = Math.min(shown.last, Math.max(...ends));
    for (let number = Math.max(shown.first, Math.min(...ends)); number <= last; number++) numbers.add(number);
  }
  return [...numbers];
}

/** Ascending numbers as the fewest ranges. */
export function toRanges(numbers: readonly number[]): Range[] {
  const ranges: Range[] = [];
  for (const number of numbers) {
    const open = ranges.at(-1);
    if (open?.last === number - 1) open.last = number;
    else ranges.push({ first: number, last: number });
  }
  return ranges;
}
