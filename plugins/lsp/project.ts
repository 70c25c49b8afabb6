// What is on disk: the project's folders, its programs and its source files.

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { ancestorsOf, ripgrepRecords } from "atomic-agent/internal";
import { canonicalPath, isInside } from "atomic-agent/plugin";

/** A larger file is generated. */
const MAX_SOURCE_BYTES = 2 * 1024 ** 2;
const PROGRAM_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin"];
export const DEPENDENCY = /(^|[\\/])(node_modules|site-packages)[\\/]/;

/** From `folder` up to the top of the repository that `cwd` is in. Empty for a folder outside it. */
export function foldersAbove(folder: string, cwd: string): string[] {
  const real = canonicalPath(cwd);
  const top = ancestorsOf(real).find((each) => existsSync(join(each, ".git"))) ?? real;
  return ancestorsOf(folder).filter((each) => isInside(top, each));
}

export function holdsAny(folder: string, names: readonly string[] = []): boolean {
  return names.some((name) => existsSync(join(folder, name)));
}

/** The project's own programs come before those on PATH. */
export function searchPath(folders: readonly string[]): string {
  const own = folders.flatMap((folder) => PROGRAM_FOLDERS.map((each) => join(folder, each))).filter(existsSync);
  return [...own, process.env.PATH].join(delimiter);
}

/** Without a BOM, as servers read it. Undefined for what is missing, huge or no file. */
export function readSource(path: string): string | undefined {
  try {
    const status = statSync(path);
    return status.isFile() && status.size <= MAX_SOURCE_BYTES ? decodeSource(readFileSync(path)) : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for what is huge, binary or UTF-16. A server reads such a file for itself. */
export function decodeSource(bytes: Uint8Array): string | undefined {
  return bytes.length > MAX_SOURCE_BYTES || bytes.includes(0) ? undefined : new TextDecoder().decode(bytes);
}

export function readSources(paths: Iterable<string>): Map<string, string | undefined> {
  return new Map(Array.from(paths, (path) => [path, readSource(path)]));
}

export function documentAt(path: string): { uri: string } {
  return { uri: pathToFileURL(path).href };
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

/** The files below `root` that have these extensions and are not ignored. */
export class SourceFiles {
  private readonly filter: string[];

  constructor(
    private readonly root: string,
    extensions: readonly string[],
  ) {
    const types = extensions.map((extension) => `--type-add=source:*${extension}`);
    this.filter = [...types, "--type=source", "--glob=!node_modules", "--glob=!site-packages", "--null"];
  }

  /** For each of them, and each file that has one of `names`, a value that changes when the file does. */
  async stamps(names: readonly string[]): Promise<Map<string, string>> {
    const args = [...names.map((name) => `--type-add=source:${basename(name)}`), ...this.filter, "--files", this.root];
    const paths = await ripgrepRecords(args, { cwd: this.root, separator: "\0" });
    const stamp = async (path: string): Promise<[string, string]> => {
      const status = await Bun.file(path)
        .stat()
        .catch(() => undefined);
      return [path, `${status?.ctimeMs} ${status?.size}`];
    };
    return new Map(await Promise.all(paths.map(stamp)));
  }

  /** The files that hold any of the words. Those with the rarest come first, then those nearest to `near`. */
  async mentioning(words: readonly string[], near: string): Promise<string[]> {
    const search = ["--only-matching", "--word-regexp", "--fixed-strings", "--max-filesize=2M", "--file=-", this.root];
    const run = { cwd: this.root, separator: "\n", input: words.join("\n") } as const;
    const hits = [...new Set(await ripgrepRecords([...this.filter, ...search], run))].map((hit) => hit.split("\0"));
    const scores = new Map<string, number>();
    for (const files of Map.groupBy(hits, ([, word]) => word).values()) {
      for (const [path = ""] of files) scores.set(path, (scores.get(path) ?? 0) + 1 / files.length);
    }
    return [...scores]
      .map(([path, score]) => ({ path, score, distance: relative(dirname(near), path).split(/[\\/]/).length }))
      .sort((a, b) => b.score - a.score || a.distance - b.distance || a.path.localeCompare(b.path))
      .map(({ path }) => path);
  }
}
