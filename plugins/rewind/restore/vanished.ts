// A file that a command created may be all that is left of its source, as after `tar czf data.tgz data; rm -r data`.

import { readdirSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { tryOr } from "atomic-agent/internal";
import type { Checkpoints } from "../checkpoints.ts";
import { type Change, isSettled, statusOf } from "../snapshots/file-state.ts";
import { withFolders } from "../snapshots/work-tree.ts";

/** A path that was there at `snapshot` and is gone, or a folder that has lost one, which `changes` do not bring back. */
export function findVanished({ store, tree }: Checkpoints, snapshot: number, changes: Change[]): string | undefined {
  const statusAt = (path: string): Stats | undefined => tryOr(() => statusOf(tree.absolute(path)));
  const leftOut = changes.find(({ path, after }) => after?.kind === "left-out" && !statusAt(path));
  if (leftOut) return leftOut.path;

  const since = store.timeOf(snapshot);
  const restored = changes.flatMap(({ path, after }) => (after ? path : []));
  const [returning, refilled] = [withFolders(restored), new Set(restored.map(posix.dirname))];
  const paths = store.ignoredAt(snapshot);
  for (const path of paths) {
    const status = statusAt(path);
    if (!status && !returning.has(path)) return path;
    // Installed packages are nobody's only copy, and are most of what there is to walk.
    if (!status?.isDirectory() || posix.basename(path) === "node_modules") continue;
    const entries = tryOr(() => readdirSync(tree.absolute(path), { withFileTypes: true }), []);
    for (const entry of entries) if (entry.isDirectory()) paths.push(`${path}/${entry.name}`);
    if (isSettled(status.mtimeMs, since) || refilled.has(path)) continue;
    // What such a folder held was never listed. But if its last change added nothing, it removed something.
    const isAsNew = (name: string): boolean => !isSettled(statusAt(`${path}/${name}`)?.ctimeMs ?? 0, status.mtimeMs);
    if (isSettled(status.birthtimeMs, since) && !entries.some(({ name }) => isAsNew(name))) return `a file in ${path}`;
  }
  return undefined;
}
