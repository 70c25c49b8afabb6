// A snapshot lacks ignored files and those outside the project. So that `rm .env` can be undone all the same, the files
// that a command names are held in memory while it runs. This is a guess, and nothing's safety depends on it.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { tryOr } from "atomic-agent/internal";
import { canonicalPath, type FileVersion, isInside, readFileVersion, resolvePath } from "atomic-agent/plugin";
import { MAX_FILE_BYTES, statusOf } from "./snapshots/file-state.ts";

const WORD = /"([^"\n]*)"|'([^'\n]*)'|((?:\\ |[^\s"';&|<>()=])+)/g;
const REMOVES = /\b(rm|mv|gzip|xz|zstd)\b|--remove-/;
const MAX_WORDS = 200;
const MAX_HELD_BYTES = 3 * MAX_FILE_BYTES;
/** A folder with more entries is most likely built or installed. */
const MAX_FOLDER_ENTRIES = 200;

/** By their real paths. A file or folder that is too large to hold is there without a version. */
export function readNamedFiles(command: string, cwd: string): Map<string, FileVersion | undefined> {
  const words = Array.from(command.matchAll(WORD).take(MAX_WORDS), ([, double, single, bare = ""]) => {
    return double ?? single ?? bare.replaceAll("\\ ", " ");
  });
  const removes = REMOVES.test(command);
  const entered = words.filter((_, at) => words[at - 1] === "cd").map((word) => resolvePath(word, cwd));
  const pathsOf = (path: string): string[] => {
    if (!removes) return [path];
    const globbed = /[*?]/.test(path) && new Bun.Glob(path.replace(/\*+/g, "*")).scanSync({ onlyFiles: false });
    return [...(globbed || [path])].slice(0, MAX_FOLDER_ENTRIES).flatMap(filesBelow);
  };
  // Most words are not paths at all.
  const paths = [cwd, ...entered].flatMap((folder) =>
    words.flatMap((word) => tryOr(() => pathsOf(resolvePath(word, folder)), [])),
  );
  const files = new Map<string, FileVersion | undefined>();
  let room = MAX_HELD_BYTES;
  for (const path of new Set(paths)) {
    const status = tryOr(() => statusOf(path));
    if (!status?.isDirectory() && !status?.isFile()) continue;
    if (status.isFile() && status.size === 0) {
      // The kernel's own files have no size either, and reading one may never end.
      if (removes && isInside(cwd, path))
        files.set(canonicalPath(path), { bytes: Buffer.of(), mode: status.mode & 0o7777 });
      continue;
    }
    const fits = status.isFile() && status.size <= Math.min(room, MAX_FILE_BYTES);
    if (fits) room -= status.size;
    files.set(canonicalPath(path), fits ? tryOr(() => readFileVersion(path)) : undefined);
  }
  return files;
}

/** The path itself, unless it is a small folder. */
function filesBelow(path: string): string[] {
  const paths = [path];
  const files: string[] = [];
  for (const each of paths) {
    if (statusOf(each)?.isDirectory()) for (const name of readdirSync(each)) paths.push(join(each, name));
    else files.push(each);
    if (paths.length > MAX_FOLDER_ENTRIES) return [path];
  }
  return files;
}
