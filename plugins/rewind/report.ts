// Changes to files, in words.

import { plural } from "atomic-agent/internal";
import { sanitizeLine } from "atomic-agent/plugin";
import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { Change, FileState } from "./snapshots/file-state.ts";
import type { CheckpointStore } from "./snapshots/store.ts";

const FILES_LISTED = 40;
/** Comparing takes time by the square of the lines that differ. */
const MAX_EDITED_LINES = 4_000;
const BINARY_SNIFF_BYTES = 8_000;
const CONTEXT_LINES = 3;

export function listPaths(paths: readonly string[]): string {
  return listed(paths, sanitizeLine);
}

/** A line for each file, with its count of lines added and removed. */
export function listChanges(store: CheckpointStore, changes: readonly Change[]): string {
  return listed(changes, (change) => {
    const hunks = hunksOf(store, change);
    const size = hunks ? `+${countLines(hunks, "+")} -${countLines(hunks, "-")}` : "binary";
    return [sanitizeLine(change.path), size, remarkOn(change)].filter(Boolean).join("  ");
  });
}

export function listReasons(reasons: ReadonlyMap<string, string>): string {
  return listPaths([...reasons].map(([path, reason]) => `${path}: ${reason}`));
}

/** The lines of a unified diff. */
export function diffLines(store: CheckpointStore, change: Change): string[] {
  const { path, before, after } = change;
  const hunks = hunksOf(store, change)?.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +${newLines === 0 ? newStart - 1 : newStart},${newLines} @@`,
    ...lines,
  ]);
  const name = sanitizeLine(path);
  return [
    `--- ${before ? `a/${name}` : "/dev/null"}`,
    `+++ ${after ? `b/${name}` : "/dev/null"}`,
    ...(hunks ?? ["Binary files differ"]),
  ];
}

function listed<Item>(items: readonly Item[], describe: (item: Item) => string): string {
  const more = items.length > FILES_LISTED ? [`and ${plural(items.length - FILES_LISTED, "more file")}`] : [];
  return [...items.slice(0, FILES_LISTED).map(describe), ...more].map((line) => `  ${line}`).join("\n");
}

function countLines(hunks: readonly StructuredPatchHunk[], sign: "+" | "-"): number {
  return hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith(sign)).length;
}

function remarkOn({ before, after }: Change): string {
  if (!before || !after) return before ? "(deleted)" : "(created)";
  if (before.kind !== after.kind) return `(now a ${after.kind})`;
  return before.mode === after.mode ? "" : `(mode ${before.mode.toString(8)} to ${after.mode.toString(8)})`;
}

/** Undefined if either side is not text. */
function hunksOf(store: CheckpointStore, { before, after }: Change): StructuredPatchHunk[] | undefined {
  const [old, next] = [before, after].map((state) => textIn(store, state));
  if (old === undefined || next === undefined) return undefined;
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITED_LINES };
  return structuredPatch("", "", old, next, undefined, undefined, options)?.hunks ?? [wholeRewrite(old, next)];
}

function wholeRewrite(old: string, next: string): StructuredPatchHunk {
  const signed = (sign: string, text: string): string[] =>
    (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => sign + line.replace(/\n$/, ""));
  const [removed, added] = [signed("-", old), signed("+", next)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: removed.concat(added) };
}

function textIn(store: CheckpointStore, state: FileState | undefined): string | undefined {
  if (!state) return "";
  const bytes = store.getBlob(state.hash);
  return bytes.subarray(0, BINARY_SNIFF_BYTES).includes(0) ? undefined : bytes.toString();
}
