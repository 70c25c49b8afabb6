// One file, exactly as it is on disk. Nothing goes through git's filters, so nothing is converted.

import { lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { isMissingFile } from "atomic-agent/internal";

/** A larger file is left out of checkpoints. */
export const MAX_FILE_BYTES = 10 * 1024 * 1024;

/** Where a state may be undefined, that means that there is no file. */
export interface FileState {
  /** A file is `left-out` if it is too large or cannot be read. */
  kind: "file" | "link" | "left-out";
  mode: number;
  /** Of the bytes, or of a link's target. For a file that is left out, anything that changes when it does. */
  hash: string;
}

const PERMISSION_BITS = 0o7777;

export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return a?.hash === b?.hash && a?.kind === b?.kind && a?.mode === b?.mode;
}

export function statusOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissingFile(error)) return undefined;
    throw error;
  }
}

/** `keep` stores the bytes and returns their hash. Undefined unless it is a file or a symlink. */
export function readState(path: string, status: Stats, keep: (bytes: Uint8Array) => string): FileState | undefined {
  if (status.isSymbolicLink()) return { kind: "link", mode: 0, hash: keep(readlinkSync(path, "buffer")) };
  if (!status.isFile()) return undefined;
  const mode = status.mode & PERMISSION_BITS;
  const bytes = status.size > MAX_FILE_BYTES ? undefined : readIfAllowed(path);
  return bytes
    ? { kind: "file", mode, hash: keep(bytes) }
    : { kind: "left-out", mode, hash: `${status.size}@${status.mtimeMs}` };
}

function readIfAllowed(path: string): Uint8Array | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}
