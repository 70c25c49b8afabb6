import { basename } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { type Archive, MAX_ARCHIVE_BYTES, MAX_MEMBER_BYTES, unpackWithin } from "./archive.ts";
import { openTar } from "./tar.ts";
import { openZip } from "./zip.ts";

/** No bytes give an empty archive, of the kind that the name announces. */
export function openArchive(path: string, bytes: Buffer): Archive {
  if (/\.(zip|jar)$/i.test(path)) return openZip(bytes);
  if (/\.tar$/i.test(path)) return openTar(bytes);
  const sole = soleMemberOf(path);
  if (sole !== undefined) return openGzip(sole, bytes);
  const tar = openTar(gunzip(bytes, MAX_ARCHIVE_BYTES));
  return { ...tar, with: (name, content) => gzipSync(tar.with(name, content)) };
}

/** The name of the one member of a plain .gz file. */
export function soleMemberOf(path: string): string | undefined {
  return /^(.*)(?<!\.tar)\.gz$/i.exec(basename(path))?.[1];
}

function openGzip(name: string, bytes: Buffer): Archive {
  const content = gunzip(bytes, MAX_MEMBER_BYTES);
  return {
    members: bytes.length > 0 ? [{ name, kind: "file", size: content.length, content: () => content }] : [],
    size: bytes.length + content.length,
    with(wanted, replacement) {
      if (wanted !== name) throw new Error(`a .gz file holds one member, here called ${name}`);
      return gzipSync(replacement);
    },
  };
}

function gunzip(bytes: Buffer, limit: number): Buffer {
  return bytes.length > 0 ? unpackWithin(limit, (options) => gunzipSync(bytes, options)) : bytes;
}
