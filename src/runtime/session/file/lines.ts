import { closeSync, openSync, readSync } from "node:fs";
import { tryOr } from "../../../platform/errors.ts";

export const LINE_FEED = 0x0a;
const CHUNK_BYTES = 256 * 1024;

/** Returns true to stop reading. `bytes` is reused, so it is valid only during the call. */
type LineVisitor = (bytes: Buffer, start: number, end: number) => boolean | undefined;

/** Visits each line of a file, holding little more than the longest one in memory. Returns the count of bytes read. */
export function forEachLine(path: string, visit: LineVisitor, chunkBytes = CHUNK_BYTES): number {
  const descriptor = openSync(path, "r");
  try {
    let buffer = Buffer.allocUnsafe(chunkBytes);
    let held = 0;
    let total = 0;
    for (;;) {
      if (held === buffer.length) buffer = Buffer.concat([buffer], buffer.length * 2);
      const count = readSync(descriptor, buffer, held, buffer.length - held, null);
      if (count === 0) break;
      total += count;
      const filled = buffer.subarray(0, held + count);
      let start = 0;
      for (let end = filled.indexOf(LINE_FEED, held); end >= 0; end = filled.indexOf(LINE_FEED, start)) {
        if (visit(filled, start, end)) return total;
        start = end + 1;
      }
      held = filled.copy(buffer, 0, start);
    }
    if (held > 0) visit(buffer, 0, held);
    return total;
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined unless the line is JSON. A byte-order mark is allowed. */
export function parseLine(line: string): unknown {
  return tryOr(() => JSON.parse(line.charCodeAt(0) === 0xfeff ? line.slice(1) : line));
}

export function toLine(record: object): string {
  return `${JSON.stringify(record)}\n`;
}
