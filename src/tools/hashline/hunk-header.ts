const MAX_RANGE_LINES = 100_000;

type Place =
  | { kind: "lines"; first: number; last: number }
  | { kind: "block" | "before" | "after" | "after block"; line: number }
  | { kind: "head" | "tail" };

export interface HunkHeader {
  verb: "replace" | "delete" | "insert";
  place: Place;
}

const RANGE = /^(replace|delete) (?:(block) (\d+)|(\d+)(?:(?: ?(?:\.\.|-|…) ?| )(\d+))?)( ?:)?$/;
const INSERTION = /^insert (?:(before|after|after block) (\d+)|(head|tail))(?: ?:)?$/;

/** Undefined if `line` is no hunk header. One with impossible numbers goes to `fail`. */
export function parseHunkHeader(line: string, fail: (problem: string) => never): HunkHeader | undefined {
  const text = line.replace(/\s+/g, " ");
  const lineNumber = (digits = ""): number => {
    const number = Number(digits);
    if (number === 0) fail("Lines are counted from 1. For the top of the file, use `insert head:`.");
    return Number.isSafeInteger(number) ? number : fail("That number is too large to be a line.");
  };

  const [, side, anchor, end] = INSERTION.exec(text) ?? [];
  if (end === "head" || end === "tail") return { verb: "insert", place: { kind: end } };
  if (side === "before" || side === "after" || side === "after block") {
    return { verb: "insert", place: { kind: side, line: lineNumber(anchor) } };
  }

  const [, verb, block, opener, from, to = from, colon] = RANGE.exec(text) ?? [];
  if (verb !== "replace" && verb !== "delete") return undefined;
  if (verb === "delete" && colon) fail("delete takes no colon and no rows. To put new lines there, use replace.");
  if (block) return { verb, place: { kind: "block", line: lineNumber(opener) } };
  const [first, last] = [lineNumber(from), lineNumber(to)];
  if (last < first) fail("The range runs backwards. Give its first line, then its last.");
  if (last - first >= MAX_RANGE_LINES) fail(`A range may span ${MAX_RANGE_LINES} lines at most. Use write instead.`);
  return { verb, place: { kind: "lines", first, last } };
}

export function isHunkHeader(line: string): boolean {
  return RANGE.test(line.trim()) || INSERTION.test(line.trim());
}
