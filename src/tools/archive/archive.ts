// What zip, tar and gzip files have in common. Members are only ever held in memory, never extracted to disk.

import { errorCode, UserError } from "../../platform/errors.ts";
import { formatSize } from "../output/truncate.ts";

export const MAX_MEMBER_BYTES = 64 * 1024 ** 2;
export const MAX_ARCHIVE_BYTES = 256 * 1024 ** 2;

export interface ArchiveEntry {
  name: string;
  kind: "file" | "directory" | "link";
  size: number;
  content(): Buffer;
}

export interface Archive {
  /** Of two with one name, the later counts. */
  members: ArchiveEntry[];
  /** How many bytes it holds in memory. */
  size: number;
  /** The whole archive with one member replaced or added. Every other member is copied as it is stored. */
  with(name: string, content: Uint8Array): Uint8Array;
}

/** One spelling for `./a/b`, `a\b` and `a/b/`. */
export function memberName(stored: string): string {
  return stored
    .replaceAll("\\", "/")
    .replace(/^(\.(\/+|$))+/, "")
    .replace(/\/$/, "");
}

/** Runs a decompression that stops at `limit` bytes, so that a bomb is refused before it is unpacked. */
export function unpackWithin(limit: number, unpack: (options: { maxOutputLength: number }) => Buffer): Buffer {
  try {
    return unpack({ maxOutputLength: Math.max(1, limit) });
  } catch (error) {
    if (errorCode(error) !== "ERR_BUFFER_TOO_LARGE") throw error;
    throw new UserError(`it unpacks to more than ${formatSize(limit)}`);
  }
}
