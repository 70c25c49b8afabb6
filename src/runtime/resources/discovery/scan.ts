// Which files of each kind a folder, or a list of paths, stands for.

import { join } from "node:path";
import { UserError } from "../../../platform/errors.ts";
import { expandHome, resolvePath } from "../../../platform/paths.ts";
import { readManifest } from "../packages/manifest.ts";
import type { ResourceKind } from "../source-info.ts";
import { childrenOf, isDirectory, statusOf } from "./directory.ts";
import { adjust, isAdjustment, isGlob } from "./patterns.ts";
import { findSkillFiles } from "./skill-files.ts";

const CODE = /(?<!\.d)\.([cm]?[jt]s|[jt]sx)$/i;
const INDEX_FILES = ["index.ts", "index.tsx", "index.js", "index.mjs"];
const FILE_TYPES: Record<ResourceKind, RegExp> = {
  extensions: CODE,
  workflows: CODE,
  skills: /\.md$/i,
  prompts: /\.md$/i,
  themes: /\.json$/i,
};

/** Nothing, if there is no such folder. */
export function scanFolder(kind: ResourceKind, folder: string): string[] {
  if (!isDirectory(folder)) return [];
  if (kind === "skills") return findSkillFiles(folder);
  const own = kind === "extensions" ? entryPointsOf(folder) : undefined;
  return (
    own ??
    childrenOf(folder).flatMap((child) => {
      if (!child.isDirectory) return FILE_TYPES[kind].test(child.name) ? [child.path] : [];
      return kind === "extensions" ? (entryPointsOf(child.path) ?? []) : [];
    })
  );
}

/** The files that a path or a glob names. A path that names nothing is an error; a glob may match nothing. */
export function scanItem(kind: ResourceKind, item: string, baseDir: string): string[] {
  const path = resolvePath(item, baseDir);
  if (statusOf(path)) return isDirectory(path) ? scanFolder(kind, path) : [path];
  if (!isGlob(item)) throw new UserError(`${path} does not exist. Correct the path, or remove it.`);
  const matches = new Bun.Glob(expandHome(item)).scanSync({ cwd: baseDir, absolute: true, onlyFiles: false });
  return [...matches].sort().flatMap((match) => {
    if (isDirectory(match)) return scanFolder(kind, match);
    return FILE_TYPES[kind].test(match) ? [match] : [];
  });
}

/** The files that a manifest lists. Published packages often name a folder that they do not ship. */
export function scanManifest(kind: ResourceKind, items: readonly string[], root: string): string[] {
  const files = items.flatMap((item) => {
    const path = resolvePath(item, root);
    if (isAdjustment(item) || (!isGlob(item) && !statusOf(path) && !CODE.test(item))) return [];
    return kind === "extensions" && path === root ? indexOf(root) : scanItem(kind, item, root);
  });
  return files.filter((file) => adjust(file, root, items));
}

export function indexOf(folder: string): string[] {
  return INDEX_FILES.map((name) => join(folder, name))
    .filter((path) => statusOf(path)?.isFile())
    .slice(0, 1);
}

/** The extensions of a folder that says what they are, by a manifest or an index file. */
function entryPointsOf(folder: string): string[] | undefined {
  const listed = readManifest(folder)?.extensions;
  if (listed) return scanManifest("extensions", listed, folder);
  const index = indexOf(folder);
  return index.length > 0 ? index : undefined;
}
