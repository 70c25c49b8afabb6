// A snapshot lacks ignored files and those outside the project. After `cp .env x && rm .env`, undoing x would destroy
// the only copy. So the files that a command names are held in memory while it runs, in case it removes one.

import { canonicalPath, type FileVersion, readFileVersion, resolvePath } from "atomic-agent/plugin";
import { MAX_FILE_BYTES, statusOf } from "./snapshots/file-state.ts";

const WORD = /"([^"\n]*)"|'([^'\n]*)'|((?:\\ |[^\s"';&|<>()=])+)/g;
const MAX_WORDS = 200;
const MAX_HELD_BYTES = 3 * MAX_FILE_BYTES;

/** By their real paths. A guess: it knows nothing of globs, variables or `cd`. */
export function readNamedFiles(command: string, cwd: string): Map<string, FileVersion> {
  const files = new Map<string, FileVersion>();
  let room = MAX_HELD_BYTES;
  for (const [, double, single, bare = ""] of command.matchAll(WORD).take(MAX_WORDS)) {
    try {
      const path = resolvePath(double ?? single ?? bare.replaceAll("\\ ", " "), cwd);
      const status = statusOf(path);
      // The kernel's own files have no size, and reading one may never end.
      if (!status?.isFile() || status.size === 0 || status.size > Math.min(room, MAX_FILE_BYTES)) continue;
      const version = readFileVersion(path);
      if (version) files.set(canonicalPath(path), version);
      room -= status.size;
    } catch {
      // Most words are not paths at all.
    }
  }
  return files;
}
