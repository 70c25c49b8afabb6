// The items of a resource list: paths, globs, and the `!glob`, `+path` and `-path` that adjust them.

import { basename, dirname, relative, resolve } from "node:path";
import { expandHome } from "../../../platform/paths.ts";
import { isSkillFile } from "./skill-files.ts";

export function isOverridePattern(item: string): boolean {
  return /^[!+-]/.test(item);
}

export function isGlob(item: string): boolean {
  return /[*?{[]/.test(item);
}

/** Applies adjustments to one file, in the order `!`, `+`, `-`. Without one that applies, `enabled` stands. */
export function adjust(path: string, baseDir: string, items: readonly string[] = [], enabled = true): boolean {
  const marked = (mark: string): string[] => items.filter((item) => item.startsWith(mark)).map((item) => item.slice(1));
  const isNamed = (item: string): boolean => namesFile(item, path, baseDir);
  if (marked("-").some(isNamed)) return false;
  if (marked("+").some(isNamed)) return true;
  return enabled && !marked("!").some((glob) => matches(glob, path, baseDir));
}

/** Whether the path in a `+path` or `-path` stands for this file. */
export function namesFile(item: string, path: string, baseDir: string): boolean {
  return identitiesOf(path).includes(resolve(baseDir, expandHome(item)));
}

/** A package's filter. An empty one lets nothing through, and one of only adjustments starts from everything. */
export function passesFilter(path: string, baseDir: string, filter: readonly string[]): boolean {
  const globs = filter.filter((item) => !isOverridePattern(item));
  const included = globs.length === 0 ? filter.length > 0 : globs.some((glob) => matches(glob, path, baseDir));
  return adjust(path, baseDir, filter, included);
}

function matches(pattern: string, path: string, baseDir: string): boolean {
  const glob = new Bun.Glob(withSlashes(expandHome(pattern)).replace(/^\.\/|\/$/g, ""));
  const spellings = identitiesOf(path).flatMap((each) => [relative(baseDir, each), basename(each), each]);
  return spellings.some((spelling) => glob.match(withSlashes(spelling)));
}

/** A skill, or an extension with an index file, is also known by its folder. */
function identitiesOf(path: string): string[] {
  return isSkillFile(path) || /^index\.\w+$/.test(basename(path)) ? [path, dirname(path)] : [path];
}

function withSlashes(path: string): string {
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path;
}
