// Models often miscount the edges of a range. A likely mistake is put right only when a parser proves it to be one.

import { plural } from "../../platform/plural.ts";
import { inApplyOrder, type Splice, spliceLines } from "../text/splice.ts";
import { bracketBalance, indentOf, isCloser } from "./brackets.ts";
import type { Resolution, ResolvedHunk } from "./resolve.ts";
import type { Syntax } from "./syntax.ts";

/** Each repair that is tried alone costs a parse of the file. */
const MAX_SINGLE_TRIALS = 8;

interface BoundaryMistake {
  change: Partial<Splice>;
  symptom: string;
  remedy: string;
}

interface Repair extends BoundaryMistake {
  original: ResolvedHunk;
}

/** How many lines above and below a hunk no other hunk touches. */
interface FreeLines {
  above: number;
  below: number;
}

export async function repairBoundaries(
  splices: ResolvedHunk[],
  lines: readonly string[],
  syntax: Syntax,
): Promise<Resolution> {
  const suspects = splices.flatMap((original, index): Repair[] => {
    const mistake = findMistake(original, lines, freeLinesOf(splices, index, lines.length));
    return mistake ? [{ ...mistake, original }] : [];
  });
  const proven = suspects.length > 0 ? await provenRepairs(suspects, splices, lines, syntax) : [];
  const notes = suspects.map((repair) => {
    const outcome = proven.includes(repair)
      ? `The file would not have parsed, so ${repair.remedy}.`
      : "It was applied as written; check the result.";
    return `Warning: ${repair.original.hunk.label}: ${repair.symptom}. ${outcome}`;
  });
  return { splices: withRepairs(splices, proven), notes };
}

async function provenRepairs(
  suspects: Repair[],
  splices: ResolvedHunk[],
  lines: readonly string[],
  syntax: Syntax,
): Promise<Repair[]> {
  const parsesWith = (repairs: Repair[]): Promise<boolean | undefined> =>
    syntax.parses(spliceLines(lines, withRepairs(splices, repairs)));
  if ((await parsesWith([])) !== false || !(await syntax.parses(lines))) return [];
  // One repair before all, so that a hunk which was right is not changed along with one that was wrong.
  for (const repair of suspects.slice(0, MAX_SINGLE_TRIALS)) if (await parsesWith([repair])) return [repair];
  if (suspects.length === 1 || !(await parsesWith(suspects))) return [];
  let needed = suspects;
  for (const repair of suspects.slice(0, MAX_SINGLE_TRIALS)) {
    const others = needed.filter((other) => other !== repair);
    if (await parsesWith(others)) needed = others;
  }
  return needed;
}

function withRepairs(splices: ResolvedHunk[], repairs: Repair[]): ResolvedHunk[] {
  const changes = new Map(repairs.map(({ original, change }) => [original, change]));
  return inApplyOrder(splices.map((splice) => ({ ...splice, ...changes.get(splice) })));
}

function freeLinesOf(splices: readonly Splice[], index: number, lineCount: number): FreeLines {
  const [previous, own, next] = [splices[index - 1], splices[index], splices[index + 1]];
  const endOf = (splice: Splice | undefined): number => (splice ? splice.start + splice.removed : 0);
  return { above: (own?.start ?? 0) - endOf(previous), below: (next?.start ?? lineCount) - endOf(own) };
}

function findMistake(
  splice: ResolvedHunk,
  lines: readonly string[],
  freeLines: FreeLines,
): BoundaryMistake | undefined {
  const { verb, place } = splice.hunk;
  if (verb === "replace") return replacementMistake(splice, lines, freeLines);
  if (place.kind === "after") return insertedTooDeep(splice, lines, freeLines);
  if (place.kind === "after block" && splice.start > place.line) return insertedTooShallow(splice, lines, freeLines);
  return undefined;
}

function replacementMistake(
  { start, removed, rows }: Splice,
  lines: readonly string[],
  freeLines: FreeLines,
): BoundaryMistake | undefined {
  const end = start + removed;
  const old = lines.slice(start, end);
  const excess = bracketBalance(rows) - bracketBalance(old);
  const leading = echoLengths(
    Math.min(freeLines.above, rows.length - 1),
    (count, at) => rows[at] === lines[start - count + at],
  );
  const trailing = echoLengths(
    Math.min(freeLines.below, rows.length - 1),
    (count, at) => rows.at(at - count) === lines[end + at],
  );
  const echoBalance = (head: number, tail: number): number =>
    bracketBalance([...rows.slice(0, head), ...rows.slice(rows.length - tail)]);
  const dropping = (head: number, tail: number): BoundaryMistake => ({
    change: { rows: rows.slice(head, rows.length - tail) },
    symptom: `it repeats ${plural(head + tail, "line")} from just outside its range`,
    remedy: "the repeats were dropped",
  });

  const [head, tail] = [leading.at(-1), trailing.at(-1)];
  if (head && tail && head + tail < rows.length && [0, excess].includes(echoBalance(head, tail))) {
    const isOnlyBlank = [...rows.slice(0, head), ...rows.slice(-tail)].every((row) => !row.trim());
    if (!isOnlyBlank) return dropping(head, tail);
  }
  if (excess === 0) return undefined;
  const extraTail = trailing.find((count) => echoBalance(0, count) === excess);
  if (extraTail) return dropping(0, extraTail);
  const extraHead = leading.find((count) => echoBalance(count, 0) === excess);
  return extraHead ? dropping(extraHead, 0) : swallowedClosers(old, excess);
}

/** Every number of rows, up to `most`, that repeats as many lines of the file. */
function echoLengths(most: number, matches: (count: number, at: number) => boolean): number[] {
  const longestEcho = 20;
  return Array.from({ length: Math.min(most, longestEcho) }, (_, index) => index + 1).filter((count) =>
    Array.from({ length: count }).every((_, at) => matches(count, at)),
  );
}

function swallowedClosers(old: readonly string[], excess: number): BoundaryMistake | undefined {
  for (let count = 1; count < old.length && count <= excess && isCloser(old.at(-count)); count++) {
    if (bracketBalance(old.slice(-count)) !== -excess) continue;
    return {
      change: { removed: old.length - count },
      symptom: `its range ends with ${plural(count, "closing line")} that its rows do not put back`,
      remedy: "the closing lines were kept",
    };
  }
  return undefined;
}

function depthOf(rows: readonly string[]): number {
  return rows.reduce((least, row) => (row.trim() ? Math.min(least, indentOf(row)) : least), Number.POSITIVE_INFINITY);
}

function insertedTooDeep(
  { start, rows }: Splice,
  lines: readonly string[],
  { below }: FreeLines,
): BoundaryMistake | undefined {
  const depth = depthOf(rows);
  if (isCloser(rows[0]) || depth >= indentOf(lines[start - 1] ?? "")) return undefined;
  for (let line = start + 1; line <= start + below && isCloser(lines[line - 1]); line++) {
    if (indentOf(lines[line - 1] ?? "") !== depth) continue;
    const symptom = `its rows are indented as if they came after line ${line}`;
    return { change: { start: line }, symptom, remedy: "they were put there" };
  }
  return undefined;
}

function insertedTooShallow(
  { start, rows }: Splice,
  lines: readonly string[],
  { above }: FreeLines,
): BoundaryMistake | undefined {
  const depth = depthOf(rows);
  const closesOutside = (line = ""): boolean => isCloser(line) && indentOf(line) < depth;
  let inside = start;
  while (start - inside < above && closesOutside(lines[inside - 1])) inside--;
  if (inside === start || !Number.isFinite(depth)) return undefined;
  return {
    change: { start: inside },
    symptom: "its rows are indented as if inside the block",
    remedy: "they were put there",
  };
}
