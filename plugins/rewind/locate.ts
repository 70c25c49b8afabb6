import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestorsOf } from "atomic-agent/internal";
import { canonicalPath } from "atomic-agent/plugin";

export function workTreeOf(path: string): string | undefined {
  return ancestorsOf(canonicalPath(path)).find((ancestor) => existsSync(join(ancestor, ".git")));
}

/** Snapshots need git, to know which files count. */
export function canScan(folder: string): boolean {
  return workTreeOf(folder) !== undefined && Bun.which("git") !== null;
}
