// Office files and EPUB books are zip archives of XML parts.

import { posix } from "node:path";
import { type ArchiveEntry, MAX_ARCHIVE_BYTES } from "../archive/archive.ts";
import { openZip } from "../archive/zip.ts";
import { formatSize } from "../output/truncate.ts";
import type { XmlNode } from "./xml.ts";

/** Office wraps a password-protected file in its older container, which starts with these bytes. */
const COMPOUND_FILE = "d0cf11e0";

export class ZipPackage {
  readonly #parts: Map<string, ArchiveEntry>;

  constructor(content: Uint8Array) {
    const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
    if (bytes.toString("hex", 0, 4) === COMPOUND_FILE) {
      throw new Error("it has a password, or is in the 1997-2003 format");
    }
    const { members } = openZip(bytes);
    if (members.reduce((total, { size }) => total + size, 0) > MAX_ARCHIVE_BYTES) {
      throw new Error(`it unpacks to more than ${formatSize(MAX_ARCHIVE_BYTES)}`);
    }
    this.#parts = new Map(members.map((member) => [member.name, member]));
  }

  has(name: string): boolean {
    return this.#parts.has(name);
  }

  bytes(name: string): Buffer {
    const part = this.#parts.get(name);
    if (!part) throw new Error(`its part ${name} is missing`);
    return part.content();
  }

  xml(name: string): XmlNode {
    return Bun.XML.parse(this.bytes(name), { compact: false });
  }
}

/** The part that `reference`, written in the part `from`, points to. */
export function partAt(from: string, reference: string): string {
  return posix.resolve("/", posix.dirname(from), decodeURIComponent(reference)).slice(1);
}
