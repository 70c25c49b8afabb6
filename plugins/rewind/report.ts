// Changes to files, in words.

import { isUtf8 } from "node:buffer";
import { type HunkRow, lineDiff, plural } from "atomic-agent/internal";
import { sanitizeLine } from "atomic-agent/plugin";
import type { Change } from "./snapshots/file-state.ts";
import type { CheckpointStore } from "./snapshots/store.ts";

const FILES_LISTED = 40;
const BINARY_SNIFF_BYTES = 8_000;
const CONTEXT_LINES = 3;

/** Both sides of a change to a text file. Encoding either gives its exact bytes back. */
export interface TextDiff {
  old: string;
  next: string;
  encoding: "utf8" | "latin1";
  hunks: HunkRow[][];
  added: number;
  removed: number;
}

/** Undefined if either side is not text. */
export function textDiffOf(store: CheckpointStore, { before, after }: Change): TextDiff | undefined {
  const sides = [before, after].map((state) => (state ? store.getBlob(state.hash) : Buffer.alloc(0)));
  if (sides.some((bytes) => bytes.subarray(0, BINARY_SNIFF_BYTES).includes(0))) return undefined;
  const encoding = sides.every((bytes) => isUtf8(bytes)) ? "utf8" : "latin1";
  const [old = "", next = ""] = sides.map((bytes) => bytes.toString(encoding));
  const hunks = lineDiff().hunksOf(old, next, CONTEXT_LINES);
  const count = (sign: string): number => hunks.flat().filter((row) => row.sign === sign).length;
  return { old, next, encoding, hunks, added: count("+"), removed: count("-") };
}

export function listPaths(paths: readonly string[]): string {
  return listed(paths, sanitizeLine);
}

/** A line for each file, with its count of lines added and removed. */
export function listChanges(store: CheckpointStore, changes: readonly Change[]): string {
  return listed(changes, (change) => {
    const diff = textDiffOf(store, change);
    const size = diff ? `+${diff.added} -${diff.removed}` : "binary";
    return [sanitizeLine(change.path), size, remarkOn(change)].filter(Boolean).join("  ");
  });
}

export function listReasons(reasons: ReadonlyMap<string, string>): string {
  return listPaths([...reasons].map(([path, reason]) => `${path}: ${reason}`));
}

/** The lines of a unified diff. */
export function diffLines(store: CheckpointStore, change: Change): string[] {
  const { path, before, after } = change;
  const hunks = textDiffOf(store, change)?.hunks.flatMap((rows) => lineDiff().patchHunk(rows).split("\n").slice(0, -1));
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

export function remarkOn({ before, after }: Change): string {
  if (!before || !after) return before ? "(deleted)" : "(created)";
  if (before.kind !== after.kind) return `(now a ${after.kind})`;
  return before.mode === after.mode ? "" : `(mode ${before.mode.toString(8)} to ${after.mode.toString(8)})`;
}
