import { isLeafMarker, type SessionEntry } from "./entries.ts";
import type { SessionTree } from "./tree.ts";

/** Copies of the entries by id, each the child of the one before it. */
export function chain(entries: readonly SessionEntry[]): Map<string, SessionEntry> {
  return new Map(entries.map((entry, index) => [entry.id, { ...entry, parentId: entries[index - 1]?.id ?? null }]));
}

/**
 * The path to `leafId` as a session of its own. Labels belong to a whole file, so those in force are
 * set again at its end.
 */
export function copyBranch(tree: SessionTree, leafId: string | null): Map<string, SessionEntry> {
  const path = tree.pathTo(leafId);
  const isKept = (entry: SessionEntry): boolean => entry.type !== "label" && !isLeafMarker(entry);
  const kept = path.filter(isKept).map((entry) => {
    if (entry.type !== "compaction") return entry;
    const tailStart = path.findIndex(({ id }) => id === entry.firstKeptEntryId);
    return tailStart < 0 ? entry : { ...entry, firstKeptEntryId: path.slice(tailStart).find(isKept)?.id ?? null };
  });
  return chain([...kept, ...kept.flatMap(({ id }) => tree.labels.get(id) ?? [])]);
}
