// Finds the members of a tar file, and changes one without touching the bytes of any other.

import { Header } from "tar/header";
import { Pax } from "tar/pax";
import { type Archive, type ArchiveEntry, memberName } from "./archive.ts";

const BLOCK = 512;
/** Headers that describe the entry after them, or the whole archive. */
const DESCRIBING_TYPES = ["x", "L", "K", "g"];
const KINDS: Record<string, ArchiveEntry["kind"]> = { 0: "file", 5: "directory", 7: "file", D: "directory" };
/** A sparse file's map of holes may go on in further blocks. These bytes say so, in its header and in each of those. */
const MAP_CONTINUES = { header: 482, block: 504 };

/** What the headers before an entry's own say of it. */
interface Description {
  path?: string | undefined;
  size?: number | undefined;
  isSparse?: boolean;
  /** Where its pax records start. */
  paxStart?: number;
}

interface Entry extends ArchiveEntry {
  /** Where its own header starts. */
  start: number;
  described: Description;
}

export function openTar(bytes: Buffer): Archive {
  const entries: Entry[] = [];
  let described: Description = {};
  let end = 0;
  while (bytes.subarray(end, end + BLOCK).some((byte) => byte !== 0)) {
    const start = end;
    const header = start + BLOCK <= bytes.length ? new Header(bytes, start) : undefined;
    if (!header?.cksumValid) throw new Error("it is not a tar file, or it is damaged");
    const type = header.typeKey;
    end += BLOCK;
    for (let more = type === "S" && bytes[start + MAP_CONTINUES.header]; more; end += BLOCK) {
      more = bytes[end + MAP_CONTINUES.block];
    }
    const isDescribing = DESCRIBING_TYPES.includes(type);
    const size = (isDescribing ? undefined : described.size) ?? header.size ?? 0;
    const data = bytes.subarray(end, end + size);
    if (data.length !== size) throw new Error("it is cut short");
    if (type === "x") described = { ...paxDescription(data.toString(), described), paxStart: end };
    if (type === "L") described.path = data.toString().replace(/\0.*/s, "");
    end += padded(size);
    if (isDescribing) continue;

    const name = memberName(described.path ?? header.path ?? "");
    const kind = described.isSparse ? "link" : (KINDS[type] ?? "link");
    if (name) entries.push({ name, kind, size, content: () => data, start, described });
    described = {};
  }

  function withMember(name: string, content: Uint8Array): Buffer {
    const old = entries.findLast((entry) => entry.name === name);
    if (old?.described.size !== undefined) throw new Error("its size is kept in an extended header");
    const from = old ? (old.described.paxStart ?? old.start) : end;
    const to = old ? old.start + BLOCK + padded(old.size) : end;
    const headers = old
      ? updated(bytes.subarray(from, old.start + BLOCK), content.length)
      : newHeaders(name, content.length);
    const padding = Buffer.alloc(padded(content.length) - content.length);
    const rest = to < bytes.length ? bytes.subarray(to) : Buffer.alloc(2 * BLOCK);
    return Buffer.concat([bytes.subarray(0, from), ...headers, content, padding, rest]);
  }
  return { members: entries, size: bytes.length, with: withMember };
}

function paxDescription(records: string, earlier: Description): Description {
  const { path, size } = Pax.parse(records, earlier);
  const sparseName = /^\d+ GNU\.sparse\.name=(.*)/m.exec(records)?.[1];
  return { path: sparseName ?? path, size, isSparse: /^\d+ GNU\.sparse\./m.test(records) };
}

function newHeaders(path: string, size: number): Buffer[] {
  const block = Buffer.alloc(BLOCK);
  const needsPax = new Header({ path, size, type: "File", mode: 0o644, mtime: new Date() }).encode(block);
  return needsPax ? [new Pax({ path }).encode(), block] : [block];
}

/**
 * `old` is a member's pax records, if any, and its header. Encoding them afresh would spoil a name that is not UTF-8,
 * so only the size, time and checksum change.
 */
function updated(old: Buffer, size: number): Buffer[] {
  const now = Math.floor(Date.now() / 1_000);
  const records = old.toString("latin1", 0, old.length - BLOCK).replace(/(?<=^\d+ mtime=)\d{10}\b/m, String(now));
  const block = Buffer.from(old.subarray(-BLOCK));
  const octal = (value: number, digits: number): string => `${value.toString(8).padStart(digits, "0")}\0`;
  block.write(octal(size, 11) + octal(now, 11) + " ".repeat(8), 124);
  block.write(octal(Math.sumPrecise(block), 7), 148);
  return [Buffer.from(records, "latin1"), block];
}

function padded(size: number): number {
  return Math.ceil(size / BLOCK) * BLOCK;
}
