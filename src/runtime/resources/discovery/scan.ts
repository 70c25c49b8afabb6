// Which files of each kind a folder, or a list of paths, stands for. A part that cannot be read costs only itself.

import { join } from "node:path";
import { UserError } from "../../../platform/errors.ts";
import { expandHome, isDirectory, resolvePath, statusOf } from "../../../platform/paths.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { readManifest } from "../packages/manifest.ts";
import { listIn } from "../source-info.ts";
import { childrenOf, type DirectoryEntry } from "./directory.ts";
import { adjust, isGlob, isOverridePattern } from "./patterns.ts";
import { findSkillFiles } from "./skill-files.ts";

const CODE = /(?<!\.d)\.([cm]?[jt]s|[jt]sx)$/i;
const INDEX_FILES = ["index.ts", "index.tsx", "index.js", "index.mjs"];
/** The files of every other kind are code. */
const FILE_TYPES: Record<string, RegExp> = { skills: /\.md$/i, prompts: /\.md$/i, themes: /\.json$/i };

export class Scanner {
  constructor(
    private readonly kind: string,
    private readonly problems: DiagnosticCollector,
  ) {}

  /** Nothing, if there is no such folder. */
  folder(folder: string): string[] {
    if (!isDirectory(folder)) return [];
    if (this.kind === "skills") return findSkillFiles(folder, "top", this.problems);
    const inChild = ({ path, isDirectory }: DirectoryEntry): string[] =>
      isDirectory ? this.attempt(path, () => this.entryPoints(path)) : this.file(path);
    return this.attempt(folder, () => this.entryPoints(folder) ?? childrenOf(folder).flatMap(inChild));
  }

  /** The files that a path or a glob names. A glob may match nothing, but a path must exist. */
  item(item: string, baseDir: string): string[] {
    const path = resolvePath(item, baseDir);
    if (statusOf(path)) return isDirectory(path) ? this.folder(path) : [path];
    return this.attempt(path, () => {
      if (!isGlob(item)) throw new UserError(`${path} does not exist. Correct the path, or remove it.`);
      const matches = new Bun.Glob(expandHome(item)).scanSync({ cwd: baseDir, absolute: true, onlyFiles: false });
      return [...matches].sort().flatMap((match) => (isDirectory(match) ? this.folder(match) : this.file(match)));
    });
  }

  /** The files that a manifest lists. Published packages often name a folder that they do not ship. */
  manifest(items: readonly string[], root: string): string[] {
    const files = items.flatMap((item) => {
      const path = resolvePath(item, root);
      if (isOverridePattern(item) || (!isGlob(item) && !statusOf(path) && !CODE.test(item))) return [];
      return this.kind === "extensions" && path === root ? indexOf(root) : this.item(item, root);
    });
    return files.filter((file) => adjust(file, root, items));
  }

  private file(path: string): string[] {
    return (FILE_TYPES[this.kind] ?? CODE).test(path) ? [path] : [];
  }

  /** The extensions of a folder that says what they are, by a manifest or an index file. */
  private entryPoints(folder: string): string[] | undefined {
    if (this.kind !== "extensions") return undefined;
    const listed = listIn(readManifest(folder) ?? {}, "extensions");
    if (listed) return this.manifest(listed, folder);
    const index = indexOf(folder);
    return index.length > 0 ? index : undefined;
  }

  /** A missing extension may be a guard; anything else can be done without. */
  private attempt(path: string, scan: () => string[] | undefined): string[] {
    return this.problems.attempt(path, scan, this.kind === "extensions" ? "error" : "warning") ?? [];
  }
}

export function indexOf(folder: string): string[] {
  return INDEX_FILES.map((name) => join(folder, name))
    .filter((path) => statusOf(path)?.isFile())
    .slice(0, 1);
}
