// A snapshot lacks ignored files and those outside the project. After `cp .env x && rm .env`, undoing x would destroy
// the only copy. So while a command runs, the files that it names are held in memory and ignored files are watched.

import { readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { tryOr } from "atomic-agent/internal";
import { canonicalPath, type FileVersion, readFileVersion, resolvePath } from "atomic-agent/plugin";
import { listIgnored } from "./git.ts";
import { type FileState, MAX_FILE_BYTES, readState, statusOf } from "./snapshots/file-state.ts";
import { hashOf } from "./snapshots/store.ts";
import type { WorkTree } from "./snapshots/work-tree.ts";

const WORD = /"([^"\n]*)"|'([^'\n]*)'|((?:\\ |[^\s"';&|<>()=])+)/g;
const REMOVES = /\b(rm|mv|gzip|xz|zstd)\b|--remove-/;
const MAX_WORDS = 200;
const MAX_HELD_BYTES = 3 * MAX_FILE_BYTES;
/** A folder with more entries is most likely built or installed, and is passed over whole. */
const MAX_FOLDER_ENTRIES = 200;
const MAX_IGNORED_FILES = 500;

/** By their real paths. A guess: it knows nothing of variables. */
export function readNamedFiles(command: string, cwd: string): Map<string, FileVersion> {
  const words = Array.from(command.matchAll(WORD).take(MAX_WORDS), ([, double, single, bare = ""]) => {
    return double ?? single ?? bare.replaceAll("\\ ", " ");
  });
  const removes = REMOVES.test(command);
  const entered = words.filter((_, at) => words[at - 1] === "cd").map((word) => resolvePath(word, cwd));
  const pathsOf = (path: string): string[] => {
    if (!removes) return [path];
    const globbed = /[*?]/.test(path) && new Bun.Glob(path.replace(/\*+/g, "*")).scanSync({ onlyFiles: false });
    return [...(globbed || [path])].slice(0, MAX_FOLDER_ENTRIES).flatMap(pathsBelow);
  };
  // Most words are not paths at all.
  const paths = [cwd, ...entered].flatMap((folder) =>
    words.flatMap((word) => tryOr(() => pathsOf(resolvePath(word, folder)), [])),
  );
  const files = new Map<string, FileVersion>();
  for (const [path] of withinBudget(paths)) {
    const version = tryOr(() => readFileVersion(path));
    if (version) files.set(canonicalPath(path), version);
  }
  return files;
}

/** A project's smaller ignored files. Each is read again only when it has changed. */
export class IgnoredFiles {
  readonly #tree: WorkTree;
  readonly #paths: readonly string[];
  readonly #last = new Map<string, { changedMs: number; state: FileState | undefined }>();

  static async list(tree: WorkTree): Promise<IgnoredFiles> {
    const listed = (await listIgnored(tree.root)).filter((path) => !tree.isOurs(path));
    const looseFirst = listed.sort((a, b) => Number(a.endsWith("/")) - Number(b.endsWith("/")));
    const paths = looseFirst.values().flatMap((path) => tryOr(() => pathsBelow(tree.absolute(path)), []));
    return new IgnoredFiles(tree, [...new Set(paths.take(MAX_IGNORED_FILES))]);
  }

  private constructor(tree: WorkTree, paths: readonly string[]) {
    this.#tree = tree;
    this.#paths = paths;
  }

  states(): Map<string, FileState> {
    const states = new Map<string, FileState>();
    for (const [file, status] of withinBudget(this.#paths)) {
      const last = this.#last.get(file);
      const state = last?.changedMs === status.ctimeMs ? last.state : readState(file, status, hashOf);
      this.#last.set(file, { changedMs: status.ctimeMs, state });
      if (state) states.set(this.#tree.pathOf(file), state);
    }
    return states;
  }
}

/** A path, and all that is below it if that is not much. */
function pathsBelow(path: string): string[] {
  const paths = [path];
  for (const each of paths) {
    if (statusOf(each)?.isDirectory()) for (const name of readdirSync(each)) paths.push(join(each, name));
    if (paths.length > MAX_FOLDER_ENTRIES) return [];
  }
  return paths;
}

function* withinBudget(paths: readonly string[]): Generator<[string, Stats]> {
  let room = MAX_HELD_BYTES;
  for (const path of new Set(paths)) {
    const status = tryOr(() => statusOf(path));
    // The kernel's own files have no size, and reading one may never end.
    if (!status?.isFile() || status.size === 0 || status.size > Math.min(room, MAX_FILE_BYTES)) continue;
    room -= status.size;
    yield [path, status];
  }
}
