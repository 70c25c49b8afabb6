// The part of a path after its colon: `:10-20,40+5`, `:raw`, `:conflicts`.

import { UserError } from "../../platform/errors.ts";
import { type LineRange, mergeRanges } from "../text/line-ranges.ts";

export interface Selector {
  /** Undefined for every line. A range that runs to the end of the file ends at Infinity. */
  ranges?: LineRange[] | undefined;
  /** Show no lines of context around the ranges. */
  exact?: boolean;
  raw?: boolean;
  conflicts?: boolean;
}

/** Enough for several ranges in the form A:B. */
const MAX_COLONS = 16;
const RANGE = /^L?(\d+)(?:(-|\.\.|:|\+)L?(\d*))?$/i;

/** Splits a selector off `address`. A name that exists beats a selector, and a longer name a shorter one. */
export function splitSelector(
  address: string,
  exists: (name: string) => boolean,
): { name: string; selector: Selector } {
  const readings = [...address.matchAll(/:/g)]
    .slice(-MAX_COLONS)
    .map(({ index }) => ({ name: address.slice(0, index), suffix: address.slice(index + 1) }))
    .filter(({ suffix }) => isSelector(suffix));
  if (readings.length === 0 || exists(address)) return { name: address, selector: {} };
  const { name = address, suffix = "" } = readings.findLast((reading) => exists(reading.name)) ?? readings[0] ?? {};
  return { name, selector: parseSelector(suffix) };
}

export function isEmptySelector({ ranges, raw, conflicts }: Selector): boolean {
  return !ranges && !raw && !conflicts;
}

function partsOf(suffix: string): { words: string[]; rangeList: string } {
  const { words = [], numbers = [] } = Object.groupBy(suffix.toLowerCase().split(":"), (part) =>
    part === "raw" || part === "conflicts" ? "words" : "numbers",
  );
  return { words, rangeList: numbers.join(":") };
}

function isSelector(suffix: string): boolean {
  const { words, rangeList } = partsOf(suffix);
  return rangeList ? rangeList.split(",").every((range) => RANGE.test(range.trim())) : words.length > 0;
}

function parseSelector(suffix: string): Selector {
  const { words, rangeList } = partsOf(suffix);
  const list = rangeList ? rangeList.split(",") : [];
  const ranges = list.map((range) => parseRange(range.trim(), list.length === 1));
  const raw = words.includes("raw");
  return {
    ranges: rangeList ? mergeRanges(ranges) : undefined,
    raw,
    exact: raw,
    conflicts: words.includes("conflicts"),
  };
}

function parseRange(range: string, isAlone: boolean): LineRange {
  const [, from, operator, to] = RANGE.exec(range) ?? [];
  const first = Number(from);
  const open = operator || isAlone ? Number.POSITIVE_INFINITY : first;
  const last = to ? Number(to) + (operator === "+" ? first - 1 : 0) : open;
  if (first >= 1 && last >= first) return [first, last];
  throw new UserError(
    `The selector :${range} names no lines. Lines count from 1; write :10-20, :10+5 or :10- instead.`,
  );
}
