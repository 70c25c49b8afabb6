// The part of a path after its colon: `:10-20,40+5`, `:Cart.total,helper`, `:raw`, `:conflicts`.

import { UserError } from "../../platform/errors.ts";
import { type LineRange, mergeRanges } from "../text/line-ranges.ts";

export interface Selector {
  /** Undefined for every line. A range that runs to the end of the file ends at Infinity. */
  ranges?: LineRange[] | undefined;
  /** Definitions or headings, which add to `ranges`. */
  names?: string[] | undefined;
  raw?: boolean;
  conflicts?: boolean;
}

/** Enough for several ranges in the form A:B. */
const MAX_COLONS = 16;
const RANGE = /^L?(\d+)(?:(-|\.\.|:|\+)L?(\d*))?$/i;

/**
 * Splits a selector off `address`. A name that exists beats a selector, and a longer name a shorter one. Any words can
 * name a definition, so they count as a selector only after a name that `hasParts`.
 */
export function splitSelector(
  address: string,
  exists: (name: string) => boolean,
  hasParts: (name: string) => boolean = exists,
): { name: string; selector: Selector } {
  const readings = [...address.matchAll(/:/g)]
    .slice(-MAX_COLONS)
    .map(({ index }) => ({ name: address.slice(0, index), ...partsOf(address.slice(index + 1)) }))
    .filter(({ name, words, items }) => words.length + items.length > 0 && (items.every(isRange) || hasParts(name)));
  const reading = readings.findLast(({ name }) => exists(name)) ?? readings[0];
  if (!reading || exists(address)) return { name: address, selector: {} };
  const { name, words, items } = reading;
  const ranges = items.filter(isRange).map((range) => parseRange(range, items.length === 1));
  const names = items.filter((item) => !isRange(item));
  const selector = {
    ranges: ranges.length > 0 ? mergeRanges(ranges) : undefined,
    names: names.length > 0 ? names : undefined,
    raw: words.includes("raw"),
    conflicts: words.includes("conflicts"),
  };
  return { name, selector };
}

export function isEmptySelector({ ranges, names, raw, conflicts }: Selector): boolean {
  return !ranges && !names && !raw && !conflicts;
}

function partsOf(suffix: string): { words: string[]; items: string[] } {
  const { words = [], rest = [] } = Object.groupBy(suffix.split(":"), (part) =>
    /^(raw|conflicts)$/i.test(part) ? "words" : "rest",
  );
  // pytest puts two colons after the file's name.
  const items = rest.join(":").replace(/^:/, "").split(",");
  return { words: words.map((word) => word.toLowerCase()), items: items.map((item) => item.trim()).filter(Boolean) };
}

function isRange(item: string): boolean {
  return RANGE.test(item);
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
