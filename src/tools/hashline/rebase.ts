// Finds where a splice of an older version belongs in the file as it is now. In any doubt, it belongs nowhere.

import { hasExtension } from "../syntax/grammars.ts";
import { keptRuns, type Splice } from "../text/splice.ts";
import { blocksOf } from "./nesting.ts";

/** How many lines on each side of a target are checked for signs of a copy or a move. */
const NEARBY_LINES = 6;

/** The splice's new `start`, or undefined if its target changed or cannot be told from another passage. */
export type Rebase = (splice: Splice) => number | undefined;

/** Our own edits are known exactly, so calls that were sent together behave as one script. */
export function rebaseOverEdits(edits: readonly (readonly Splice[])[]): Rebase {
  return (splice) => {
    let { start } = splice;
    for (const edit of edits) {
      const moved = { ...splice, start };
      if (edit.some((other) => collides(other, moved))) return undefined;
      for (const other of edit) if (precedes(other, moved)) start += other.rows.length - other.removed;
    }
    return start;
  };
}

function collides(a: Splice, b: Splice): boolean {
  return a.start < b.start + b.removed && b.start < a.start + a.removed;
}

function precedes(earlier: Splice, splice: Splice): boolean {
  if (earlier.start !== splice.start) return earlier.start < splice.start;
  return earlier.removed === 0 && (splice.removed > 0 || splice.leadsNext === true || !earlier.leadsNext);
}

/** Some lines of the old text, by index, and how far a diff says that they have moved. */
interface Target {
  from: number;
  to: number;
  shift: number;
}

interface Versions {
  name: string;
  old: readonly string[];
  live: readonly string[];
}

/**
 * Someone else's changes are known only from a diff, which may pair the wrong one of two like lines. So the pairing
 * is believed only if the unchanged text above the target, and that below it, would each find the place alone, and
 * the target still has its enclosing headers, and nothing like it has appeared.
 */
export function rebaseOverDrift(versions: Versions, drift: readonly Splice[]): Rebase {
  const { old, live } = versions;
  const runs = keptRuns(drift, old.length);
  const wasCopied = copyDetector(versions, drift);
  const keepsHeaders = headerChecker(versions);
  const texts = [old, live].map(asPassage);
  const isUnique = (from: number, to: number): boolean => {
    const passage = asPassage(old.slice(from, to));
    return texts.every((text) => text.indexOf(passage, text.indexOf(passage) + 1) < 0);
  };

  return ({ start, removed, leadsNext }) => {
    const from = removed > 0 || leadsNext ? start : start - 1;
    const to = from + Math.max(1, removed);
    const run = runs.find(({ oldStart, length }) => oldStart <= from && to <= oldStart + length);
    if (!run) return undefined;
    const { oldStart, newStart, length } = run;
    const target = { from, to, shift: newStart - oldStart };
    const opensFile = oldStart === 0 && newStart === 0;
    const endsFile = oldStart + length === old.length && newStart + length === live.length;
    const isPinned = (opensFile || isUnique(oldStart, to)) && (endsFile || isUnique(from, oldStart + length));
    const isInDoubt = !isPinned || !keepsHeaders(target) || wasCopied(target) || gainedLookalike(old, drift, target);
    return isInDoubt ? undefined : start + target.shift;
  };
}

function asPassage(lines: readonly string[]): string {
  return `\n${lines.join("\n")}\n`;
}

function isIntact({ old, live }: Versions, { from, to, shift }: Target): boolean {
  return old.slice(from, to).every((line, offset) => line === live[from + shift + offset]);
}

/** Whether a line has appeared nearby that may be the target with another value, which would make this one a sibling. */
function gainedLookalike(old: readonly string[], drift: readonly Splice[], { from, to }: Target): boolean {
  const shapeOf = (line: string): string => line.replace(/[=:].*|(["'`]).*?\1|\b\d+/g, "").trim();
  const shapes = new Set(countLines(old.slice(from, to).map(shapeOf)).keys());
  const alike = (lines: readonly string[]): number => lines.filter((line) => shapes.has(shapeOf(line))).length;
  return drift.some(({ start, removed, rows }) => {
    const isNear = start <= to + NEARBY_LINES && start + removed >= from - NEARBY_LINES;
    return isNear && alike(rows) > alike(old.slice(start, start + removed));
  });
}

/** Where headers cannot tell one block from its siblings, only its contents can, so all of those must be unchanged. */
function headerChecker(versions: Versions): (target: Target) => boolean {
  const { name, old, live } = versions;
  const [before = [], now = []] = [old, live].map((lines) => blocksOf(name, lines));
  const alike = [before, now].flatMap((blocks) => [...Map.groupBy(new Set(blocks), (block) => block?.path)]);
  const repeated = new Set(alike.flatMap(([path, twins]) => (twins.length > 1 ? path : [])));
  const hasDocuments = hasExtension(name, "yaml yml") && [old, live].some((lines) => lines.lastIndexOf("---") > 0);
  return ({ from, to, shift }) => {
    if (before[from]?.path !== now[from + shift]?.path) return false;
    for (let block = before[from]; block; block = block.parent) {
      const isVague = block.isNameless || repeated.has(block.path);
      if (isVague && !isIntact(versions, { from: block.start, to: block.end, shift })) return false;
    }
    const end = old.indexOf("---", to);
    const document = { from: old.lastIndexOf("---", from) + 1, to: end < 0 ? old.length : end, shift };
    return !hasDocuments || isIntact(versions, document);
  };
}

/**
 * Of a passage and its copy, a diff cannot know which is the original, however either has been edited since.
 * The signs are that a line of the target has multiplied, or that a unique line near it has multiplied or moved.
 */
function copyDetector({ old, live }: Versions, drift: readonly Splice[]): (target: Target) => boolean {
  const before = countLines(old);
  const now = countLines(live);
  const added = new Set(drift.flatMap(({ rows }) => rows));
  const hasMultiplied = (line: string): boolean => (now.get(line.trim()) ?? 0) > (before.get(line.trim()) ?? 0);
  return ({ from, to }) => {
    const nearby = old.slice(Math.max(0, from - NEARBY_LINES), to + NEARBY_LINES);
    const landmarks = nearby.filter((line) => before.get(line.trim()) === 1);
    return [...old.slice(from, to), ...landmarks].some(hasMultiplied) || landmarks.some((line) => added.has(line));
  };
}

/** Brackets and blank lines are not counted, since they multiply with any new code. */
function countLines(lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines.map((text) => text.trim())) {
    if (/[\p{L}\p{N}]/u.test(line)) counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return counts;
}
