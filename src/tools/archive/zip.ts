// The zip format, as far as is needed to read a member and to change one without recompressing the others.
// Offsets are those of PKWARE's APPNOTE, section 4.3.

import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type Archive, type ArchiveEntry, memberName, unpackWithin } from "./archive.ts";

const LOCAL_HEADER = { signature: 0x04034b50, size: 30 };
const CENTRAL_HEADER = { signature: 0x02014b50, size: 46 };
/** An end record with no entries is a whole archive. */
const EMPTY_ZIP = Buffer.from("PK\x05\x06".padEnd(22, "\0"));
const ZIP64_END_SIGNATURE = Buffer.from("PK\x06\x06");
const ZIP64_LOCATOR = { signature: 0x07064b50, size: 20 };
const IN_ZIP64_FIELD = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;
const ENCRYPTED_FLAG = 0x1;
const UTF8_NAME_FLAG = 0x800;

interface Entry extends ArchiveEntry {
  /** Its record in the central directory. */
  record: Buffer;
  offset: number;
}

export function openZip(stored: Buffer): Archive {
  const bytes = stored.length > 0 ? stored : EMPTY_ZIP;
  const end = bytes.length < EMPTY_ZIP.length ? -1 : bytes.lastIndexOf(EMPTY_ZIP.subarray(0, 4), -EMPTY_ZIP.length);
  if (end < 0) throw new Error("it is not a zip file, or it is cut short");
  const hasZip64End =
    end >= ZIP64_LOCATOR.size && bytes.readUInt32LE(end - ZIP64_LOCATOR.size) === ZIP64_LOCATOR.signature;
  const directoryEnd = hasZip64End ? bytes.lastIndexOf(ZIP64_END_SIGNATURE, end) : end;
  const field = (short: number, long: number): number =>
    hasZip64End ? Number(bytes.readBigUInt64LE(directoryEnd + long)) : bytes.readUInt32LE(end + short);
  const directoryStart = directoryEnd - field(12, 40);
  // Stored offsets do not count whatever was put before the archive, such as a launcher script.
  const prefix = directoryStart - field(16, 48);

  const entries: Entry[] = [];
  for (let at = directoryStart; at < directoryEnd; ) {
    if (at < 0 || bytes.readUInt32LE(at) !== CENTRAL_HEADER.signature) throw new Error("its directory is damaged");
    const length = [28, 30, 32].reduce((total, offset) => total + bytes.readUInt16LE(at + offset), CENTRAL_HEADER.size);
    entries.push(entryOf(bytes, bytes.subarray(at, at + length), prefix));
    at += length;
  }

  function withMember(name: string, content: Uint8Array): Buffer {
    const isZip64 = hasZip64End || entries.some(({ record }) => record.readUInt32LE(42) === IN_ZIP64_FIELD);
    if (isZip64 || entries.length >= 0xfffe) throw new Error("it needs the Zip64 format, which is only read here");
    const old = entries.findLast((entry) => entry.name === name);
    if (old && old.record.readUInt16LE(8) & ENCRYPTED_FLAG) throw new Error("it is encrypted");
    const directoryOffset = directoryStart - prefix;
    const from = old?.offset ?? directoryOffset;
    const to = entries.reduce((next, { offset }) => (offset > from ? Math.min(next, offset) : next), directoryOffset);
    const [local, central] = recordsFor(name, content, from, old?.record);
    const shift = local.length - (to - from);

    const records = entries.map((entry) => {
      if (entry === old) return central;
      const record = Buffer.from(entry.record);
      if (entry.offset > from) record.writeUInt32LE(entry.offset + shift, 42);
      return record;
    });
    if (!old) records.push(central);
    const directory = Buffer.concat(records);
    const endRecord = Buffer.from(bytes.subarray(end));
    endRecord.writeUInt16LE(records.length, 8);
    endRecord.writeUInt16LE(records.length, 10);
    endRecord.writeUInt32LE(directory.length, 12);
    endRecord.writeUInt32LE(directoryOffset + shift, 16);
    const [above, below] = [bytes.subarray(0, prefix + from), bytes.subarray(prefix + to, directoryStart)];
    return Buffer.concat([above, local, below, directory, endRecord]);
  }
  return { members: entries, size: bytes.length, with: withMember };
}

function nameBytesOf(record: Buffer): Buffer {
  return record.subarray(CENTRAL_HEADER.size, CENTRAL_HEADER.size + record.readUInt16LE(28));
}

function entryOf(bytes: Buffer, record: Buffer, prefix: number): Entry {
  const storedName = nameBytesOf(record).toString();
  const wide = zip64Values(record);
  const [size = 0, packedSize = 0, offset = 0] = [24, 20, 42]
    .map((at) => record.readUInt32LE(at))
    .map((value) => (value === IN_ZIP64_FIELD ? wide.shift() : value));
  const content = (): Buffer => {
    const method = record.readUInt16LE(10);
    if (record.readUInt16LE(8) & ENCRYPTED_FLAG) throw new Error("it is encrypted");
    if (method !== STORED && method !== DEFLATED) throw new Error(`it uses compression method ${method}`);
    const header = prefix + offset;
    const start = header + LOCAL_HEADER.size + bytes.readUInt16LE(header + 26) + bytes.readUInt16LE(header + 28);
    const packed = bytes.subarray(start, start + packedSize);
    const plain = method === STORED ? packed : unpackWithin(size, (limit) => inflateRawSync(packed, limit));
    if (plain.length !== size || Bun.hash.crc32(plain) !== record.readUInt32LE(16)) {
      throw new Error("its checksum is wrong");
    }
    return plain;
  };
  return { name: memberName(storedName), kind: kindOf(storedName, record), size, content, record, offset };
}

function kindOf(storedName: string, record: Buffer): ArchiveEntry["kind"] {
  if (/[\\/]$/.test(storedName)) return "directory";
  const unixMode = record.readUInt16LE(40);
  return (unixMode & 0o170000) === 0o120000 ? "link" : "file";
}

function zip64Values(record: Buffer): number[] {
  const start = CENTRAL_HEADER.size + record.readUInt16LE(28);
  const extra = record.subarray(start, start + record.readUInt16LE(30));
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue;
    const length = Math.floor(extra.readUInt16LE(at + 2) / 8);
    return Array.from({ length }, (_, index) => Number(extra.readBigUInt64LE(at + 4 + 8 * index)));
  }
  return [];
}

/** A replaced member keeps its stored name, its mode, and whether it is compressed. */
function recordsFor(name: string, content: Uint8Array, offset: number, old?: Buffer): [local: Buffer, central: Buffer] {
  const nameBytes = old ? nameBytesOf(old) : Buffer.from(name);
  const method = old?.readUInt16LE(10) === STORED ? STORED : DEFLATED;
  const packed = method === STORED ? content : deflateRawSync(content);
  const now = new Date();

  const local = Buffer.alloc(LOCAL_HEADER.size);
  local.writeUInt32LE(LOCAL_HEADER.signature, 0);
  local.writeUInt16LE(20, 4); // version 2.0 can extract it
  local.writeUInt16LE(old ? old.readUInt16LE(8) & UTF8_NAME_FLAG : UTF8_NAME_FLAG, 6);
  local.writeUInt16LE(method, 8);
  local.writeUInt16LE((now.getHours() << 11) | (now.getMinutes() << 5) | (now.getSeconds() >> 1), 10);
  local.writeUInt16LE(((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate(), 12);
  local.writeUInt32LE(Bun.hash.crc32(content), 14);
  local.writeUInt32LE(packed.length, 18);
  local.writeUInt32LE(content.length, 22);
  local.writeUInt16LE(nameBytes.length, 26);

  const central = Buffer.alloc(CENTRAL_HEADER.size);
  central.writeUInt32LE(CENTRAL_HEADER.signature, 0);
  central.writeUInt16LE(old?.readUInt16LE(4) ?? 0x0314, 4); // made on Unix, so that the mode below counts
  local.copy(central, 6, 4);
  central.writeUInt32LE(old?.readUInt32LE(38) ?? 0o100644 * 0x10000, 38);
  central.writeUInt32LE(offset, 42);
  return [Buffer.concat([local, nameBytes, packed]), Buffer.concat([central, nameBytes])];
}
