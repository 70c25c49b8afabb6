// Two Linux calls that Bun does not offer. Elsewhere, or if the library cannot be opened, they report nothing.

import { dlopen } from "bun:ffi";
import { tryOr } from "../platform/errors.ts";

const O_CLOEXEC = 0o2000000;
const SYMBOLS = {
  pipe2: { args: ["ptr", "i32"], returns: "i32" },
  listxattr: { args: ["ptr", "ptr", "usize"], returns: "i64" },
} as const;

// musl answers to this name too.
const libc = process.platform === "linux" ? tryOr(() => dlopen("libc.so.6", SYMBOLS).symbols) : undefined;

export interface Pipe {
  readEnd: number;
  writeEnd: number;
}

export function openPipe(): Pipe | undefined {
  const ends = new Int32Array(2);
  if (libc?.pipe2(ends, O_CLOEXEC) !== 0) return undefined;
  const [readEnd = -1, writeEnd = -1] = ends;
  return { readEnd, writeEnd };
}

/** The names of a file's extended attributes, which include its access control list. */
export function extendedAttributesOf(path: string): string[] {
  const names = Buffer.alloc(64 * 1024);
  const length = Number(libc?.listxattr(Buffer.from(`${path}\0`), names, names.length) ?? 0);
  return length > 0 ? names.toString("utf8", 0, length - 1).split("\0") : [];
}
