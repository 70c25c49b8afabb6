// Finds the members of a tar file, and changes one without touching the bytes of any other.

import { Header } from "tar/header";
import { Pax } from "tar/pax";
import { type Archive, type ArchiveEntry, memberName } from "./archive.ts";

const BLOCK = 512;
/** Headers that describe the entry after them, or the whole archive. */
const DESCRIBING_TYPES = ["x", "L", "K", "g"];
const KINDS: Record<string, ArchiveEntry["kind"]> = { 0: "file", 5: "directory", 7: "file" };

interface Entry extends ArchiveEntry {
  /** Where its own header starts. */
  start: number;
  /** A pax record gives its size, or GNU's map of holes does, so a new size in the header would be ignored. */
  isSizedElsewhere: boolean;
}

export function openTar(bytes: Buffer): Archive {
  const entries: Entry[] = [];
  let described: { path?: string | undefined; size?: number | undefined; isSparse?: boolean } = {};
  let end = 0;
  while (bytes.subarray(end, end + BLOCK).some((byte) => byte !== 0)) {
    const start = end;
    const header = start + BLOCK <= bytes.length ? new Header(bytes, start) : undefined;
    if (!header?.cksumValid) throw new Error("it is not a tar file, or it is damaged");
    const isDescribing = DESCRIBING_TYPES.includes(header.typeKey);
    const size = (isDescribing ? undefined : described.size) ?? header.size ?? 0;
    const data = bytes.subarray(start + BLOCK, start + BLOCK + size);
    if (data.length !== size) throw new Error("it is cut short");
    end += BLOCK + padded(size);
    if (header.typeKey === "x")
      described = { ...Pax.parse(data.toString(), described), isSparse: data.includes(" GNU.sparse") };
    if (header.typeKey === "L") described.path = data.toString().replace(/\0.*/s, "");
    if (isDescribing) continue;

    const name = memberName(described.path ?? header.path ?? "");
    const isSizedElsewhere = described.isSparse || described.size !== undefined;
    if (name)
      entries.push({ name, kind: KINDS[header.typeKey] ?? "link", size, content: () => data, start, isSizedElsewhere });
    described = {};
  }

  function withMember(name: string, content: Uint8Array): Buffer {
    const old = entries.findLast((entry) => entry.name === name);
    if (old?.isSizedElsewhere) throw new Error("its size is kept in an extended header");
    const [from, to] = old ? [old.start, old.start + BLOCK + padded(old.size)] : [end, end];
    const headers = old
      ? [resized(bytes.subarray(from, from + BLOCK), content.length)]
      : newHeaders(name, content.length);
    const rest = to < bytes.length ? bytes.subarray(to) : Buffer.alloc(2 * BLOCK);
    return Buffer.concat([
      bytes.subarray(0, from),
      ...headers,
      content,
      Buffer.alloc(padded(content.length) - content.length),
      rest,
    ]);
  }
  return { members: entries, size: bytes.length, with: withMember };
}

function newHeaders(path: string, size: number): Buffer[] {
  const block = Buffer.alloc(BLOCK);
  const needsPax = new Header({ path, size, type: "File", mode: 0o644, mtime: new Date() }).encode(block);
  return needsPax ? [new Pax({ path }).encode(), block] : [block];
}

/** Encoding the header afresh would spoil a name that is not UTF-8, so only its size, time and checksum change. */
function resized(old: Buffer, size: number): Buffer {
  const block = Buffer.from(old);
  const octal = (value: number, digits: number): string => `${value.toString(8).padStart(digits, "0")}\0`;
  block.write(octal(size, 11) + octal(Math.floor(Date.now() / 1_000), 11) + " ".repeat(8), 124);
  block.write(octal(Math.sumPrecise(block), 7), 148);
  return block;
}

function padded(size: number): number {
  return Math.ceil(size / BLOCK) * BLOCK;
}
