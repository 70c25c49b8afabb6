// Models often miscount the edges of a range. A likely mistake is put right only when a parser proves it to be one.

import { plural } from "../../platform/plural.ts";
import { inApplyOrder, type Splice, spliceLines } from "../text/splice.ts";
import { bracketBalance, indentOf, isCloser } from "./brackets.ts";
import type { Resolution, ResolvedHunk } from "./resolve.ts";
import { firstError } from "./syntax.ts";

/** Each repair that is tried alone costs a parse of the file. */
const MAX_SINGLE_TRIALS = 8;
const MAX_ECHO_LINES = 20;

/** A hunk in its file, with the number of lines above and below it that no other hunk touches. */
type Site = ResolvedHunk & { lines: readonly string[]; above: number; below: number };

interface Mistake {
  change: Partial<Splice>;
  symptom: string;
  remedy: string;
}

type Repair = Mistake & { original: ResolvedHunk };

export async function repairBoundaries(
  { splices, notes }: Resolution,
  lines: readonly string[],
  name: string,
): Promise<Resolution> {
  const endOf = (splice: Splice | undefined): number => (splice ? splice.start + splice.removed : 0);
  const suspects = splices.flatMap((original, index): Repair[] => {
    const above = original.start - endOf(splices[index - 1]);
    const below = (splices[index + 1]?.start ?? lines.length) - endOf(original);
    const mistake = findMistake({ ...original, lines, above, below });
    return mistake ? [{ ...mistake, original }] : [];
  });
  const parses = async (text: readonly string[]): Promise<boolean> => !(await firstError(name, text.join("\n")));
  const parsesWith = (repairs: Repair[]): Promise<boolean> => parses(spliceLines(lines, withRepairs(splices, repairs)));
  const isBrokenByEdit = suspects.length > 0 && !(await parsesWith([])) && (await parses(lines));
  const proven = isBrokenByEdit ? await provenRepairs(suspects, parsesWith) : [];
  const warnings = suspects.map((repair) => {
    const outcome = proven.includes(repair)
      ? `The file would not have parsed, so ${repair.remedy}.`
      : "It was applied as written; check the result.";
    return `Warning: ${repair.original.hunk.label}: ${repair.symptom}. ${outcome}`;
  });
  return { splices: withRepairs(splices, proven), notes: [...notes, ...warnings] };
}

async function provenRepairs(
  suspects: Repair[],
  parsesWith: (repairs: Repair[]) => Promise<boolean>,
): Promise<Repair[]> {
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

function findMistake(site: Site): Mistake | undefined {
  const { verb, place } = site.hunk;
  if (verb === "replace") return replacementMistake(site);
  if (place.kind === "after") return insertedTooDeep(site);
  return place.kind === "after block" && site.start > place.line ? insertedTooShallow(site) : undefined;
}

function replacementMistake({ start, removed, rows, lines, above, below }: Site): Mistake | undefined {
  const end = start + removed;
  const old = lines.slice(start, end);
  const excess = bracketBalance(rows) - bracketBalance(old);
  // Every number of rows that repeats as many lines from just outside the range.
  const counts = Array.from({ length: Math.min(rows.length - 1, MAX_ECHO_LINES) }, (_, index) => index + 1);
  const leading = counts.filter((n) => n <= above && Bun.deepEquals(rows.slice(0, n), lines.slice(start - n, start)));
  const trailing = counts.filter((n) => n <= below && Bun.deepEquals(rows.slice(-n), lines.slice(end, end + n)));
  const echoBalance = (head: number, tail: number): number =>
    bracketBalance([...rows.slice(0, head), ...rows.slice(rows.length - tail)]);
  const dropping = (head: number, tail: number): Mistake => ({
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

function swallowedClosers(old: readonly string[], excess: number): Mistake | undefined {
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

function insertedTooDeep({ start, rows, lines, below }: Site): Mistake | undefined {
  const depth = depthOf(rows);
  if (isCloser(rows[0]) || depth >= indentOf(lines[start - 1] ?? "")) return undefined;
  for (let line = start + 1; line <= start + below && isCloser(lines[line - 1]); line++) {
    if (indentOf(lines[line - 1] ?? "") !== depth) continue;
    const symptom = `its rows are indented as if they came after line ${line}`;
    return { change: { start: line }, symptom, remedy: "they were put there" };
  }
  return undefined;
}

function insertedTooShallow({ start, rows, lines, above }: Site): Mistake | undefined {
  const depth = depthOf(rows);
  const closesOutside = (line = ""): boolean => isCloser(line) && indentOf(line) < depth;
  let inside = start;
  while (start - inside < above && closesOutside(lines[inside - 1])) inside--;
  if (inside === start || !Number.isFinite(depth)) return undefined;
  const symptom = "its rows are indented as if inside the block";
  return { change: { start: inside }, symptom, remedy: "they were put there" };
}
