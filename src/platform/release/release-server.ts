// Reads releases as GitHub lays them out: `latest/download/<file>` and `download/v<version>/<file>`.

import { messageOf, UserError } from "../errors.ts";
import { USER_AGENT } from "../product.ts";
import { readAtMost } from "../read-stream.ts";
import { archiveName, CHECKSUMS_FILE, programName, VERSION_FILE } from "./release-files.ts";

const TEXT_LIMITS = { maxBytes: 64 * 1024, timeoutMs: 15_000 };
const ARCHIVE_LIMITS = { maxBytes: 512 * 1024 ** 2, timeoutMs: 30 * 60_000 };

/** Strict, since a version goes into addresses and onto the screen. */
const VERSION_PATTERN = /^\d+\.\d+\.\d+(-[\w.-]+)?$/;

export async function latestVersion(server: string): Promise<string> {
  const url = `${server}/latest/download/${VERSION_FILE}`;
  const version = (await download(url)).toString().trim();
  if (VERSION_PATTERN.test(version)) return version;
  throw new UserError(`${url} holds no version number. Check the address, and that no sign-in page is in the way.`);
}

/** The program of a release, out of an archive whose checksum is right. */
export async function downloadProgram(server: string, version: string, target: string): Promise<Uint8Array> {
  const folder = `${server}/download/v${version}`;
  const name = archiveName(target);
  const listing = (await download(`${folder}/${CHECKSUMS_FILE}`)).toString();
  const rows = listing.split("\n").map((line) => line.trim().split(/\s+\*?/));
  const checksum = rows.find(([, file]) => file === name)?.[0]?.toLowerCase();
  if (!checksum) throw new UserError(`Release ${version} has no ${name}. Wait for one that has.`);

  const archive = await download(`${folder}/${name}`, ARCHIVE_LIMITS);
  if (Bun.SHA256.hash(archive, "hex") !== checksum) {
    throw new UserError(`${folder}/${name} does not match its checksum. Try again, and report it if it stays so.`);
  }
  const [program] = (await new Bun.Archive(archive).files(programName(target))).values();
  if (!program) throw new UserError(`${folder}/${name} holds no ${programName(target)}. Report it.`);
  return program.bytes();
}

async function download(url: string, { maxBytes, timeoutMs } = TEXT_LIMITS): Promise<Buffer> {
  try {
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await fetch(url, { headers: { "user-agent": USER_AGENT }, signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const bytes = await readAtMost(response.body, maxBytes);
    if (!bytes) throw new Error(`it is over ${maxBytes / 1024} KB`);
    return bytes;
  } catch (error) {
    throw new UserError(`Could not download ${url} (${messageOf(error)}). Check the network, and try again.`);
  }
}
