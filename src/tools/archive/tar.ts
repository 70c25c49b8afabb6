// The tar format (ustar, with pax and GNU long names), as far as is needed to read a member and to change one.

import { type Archive, type ArchiveEntry, memberName } from "./archive.ts";

const BLOCK = 512;
const FIELD = {
  name: [0, 100],
  mode: [100, 108],
  size: [124, 136],
  modified: [136, 148],
  checksum: [148, 156],
  type: [156, 157],
  magic: [257, 265],
  prefix: [345, 500],
} as const;
type Field = keyof typeof FIELD;

const USTAR_MAGIC = "ustar\x0000";
/** Headers that describe the entry after them, or the whole archive. */
const PAX = "x";
const LONG_NAME = "L";
const DESCRIBING_TYPES = [PAX, LONG_NAME, "K", "g"];
const KINDS: Record<string, ArchiveEntry["kind"]> = { "": "file", 0: "file", 5: "directory", 7: "file" };

interface Entry extends ArchiveEntry {
  header: Buffer;
  /** Where its own header starts and its padded content ends. */
  from: number;
  to: number;
  /** A pax record gives its size, or GNU's map of holes does, so a new size in the header would be ignored. */
  isSizedElsewhere: boolean;
}

export function openTar(bytes: Buffer): Archive {
  const entries: Entry[] = [];
  let described: Record<string, string> = {};
  let at = 0;
  while (bytes.subarray(at, at + BLOCK).some((byte) => byte !== 0)) {
    const header = bytes.subarray(at, at + BLOCK);
    if (numberIn(header, "checksum") !== checksumOf(header)) throw new Error("it is not a tar file, or it is damaged");
    const type = textIn(header, "type");
    const size = described.size && !DESCRIBING_TYPES.includes(type) ? Number(described.size) : numberIn(header, "size");
    const data = bytes.subarray(at + BLOCK, at + BLOCK + size);
    if (data.length !== size) throw new Error("it is cut short");
    const [from, to] = [at, at + BLOCK + padded(size)];
    at = to;
    if (type === PAX) described = { ...described, ...paxRecords(data) };
    if (type === LONG_NAME) described.path = data.toString().replace(/\0.*/s, "");
    if (DESCRIBING_TYPES.includes(type)) continue;

    const isSizedElsewhere = Object.keys(described).some((key) => key === "size" || key.startsWith("GNU.sparse"));
    entries.push({
      name: memberName(described.path ?? nameIn(header)),
      kind: KINDS[type] ?? "link",
      size,
      content: () => data,
      header,
      from,
      to,
      isSizedElsewhere,
    });
    described = {};
  }
  return {
    members: entries.filter(({ name }) => name),
    size: bytes.length,
    with: (name, content) => withMember(bytes, entries, at, name, content),
  };
}

function withMember(bytes: Buffer, entries: Entry[], end: number, name: string, content: Uint8Array): Buffer {
  const old = entries.findLast((entry) => entry.name === name);
  if (old?.isSizedElsewhere) throw new Error("its size is kept in an extended header");
  if (old) {
    return Buffer.concat([bytes.subarray(0, old.from), ...blocksOf(old.header, content), bytes.subarray(old.to)]);
  }
  const needsPax = !/^[ -~]{1,100}$/.test(name);
  const longName = needsPax ? blocksOf(newHeader("PaxHeader", PAX), paxRecord("path", name)) : [];
  const trailer = end < bytes.length ? bytes.subarray(end) : Buffer.alloc(2 * BLOCK);
  return Buffer.concat([bytes.subarray(0, end), ...longName, ...blocksOf(newHeader(name, "0"), content), trailer]);
}

function newHeader(name: string, type: string): Buffer {
  const header = Buffer.alloc(BLOCK);
  put(header, "name", name);
  put(header, "mode", 0o644);
  put(header, "type", type);
  put(header, "magic", USTAR_MAGIC);
  return header;
}

function blocksOf(template: Buffer, content: Uint8Array): Uint8Array[] {
  const header = Buffer.from(template);
  put(header, "size", content.length);
  put(header, "modified", Math.floor(Date.now() / 1_000));
  put(header, "checksum", checksumOf(header));
  return [header, content, Buffer.alloc(padded(content.length) - content.length)];
}

function padded(size: number): number {
  return Math.ceil(size / BLOCK) * BLOCK;
}

function put(header: Buffer, field: Field, value: string | number): void {
  const [start, end] = FIELD[field];
  header.write(
    typeof value === "string" ? value : `${value.toString(8).padStart(end - start - 1, "0")}\0`,
    start,
    end - start,
  );
}

function textIn(header: Buffer, field: Field): string {
  const [start, end] = FIELD[field];
  return header.toString("utf8", start, end).replace(/\0.*/s, "");
}

function numberIn(header: Buffer, field: Field): number {
  return Number.parseInt(textIn(header, field).trim() || "0", 8);
}

/** GNU's older format keeps other things where ustar has its prefix. */
function nameIn(header: Buffer): string {
  const prefix = textIn(header, "magic") === "ustar" ? textIn(header, "prefix") : "";
  return [prefix, textIn(header, "name")].filter(Boolean).join("/");
}

/** The sum of the header's bytes, with the checksum field counted as spaces. */
function checksumOf(header: Buffer): number {
  const [start, end] = FIELD.checksum;
  return header.reduce((sum, byte, index) => sum + (index >= start && index < end ? 0x20 : byte), 0);
}

function paxRecords(data: Buffer): Record<string, string> {
  return Object.fromEntries(
    [...data.toString().matchAll(/^\d+ ([^=\n]+)=(.*)$/gm)].map(([, key, value]) => [key, value]),
  );
}

/** A record starts with its own length, the digits included. */
function paxRecord(key: string, value: string): Buffer {
  const body = ` ${key}=${value}\n`;
  const bare = Buffer.byteLength(body);
  const withDigitsOf = (length: number): number => bare + String(length).length;
  return Buffer.from(withDigitsOf(withDigitsOf(bare)) + body);
}
