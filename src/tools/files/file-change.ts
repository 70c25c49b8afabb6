import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { isMissingFile, UserError } from "../../platform/errors.ts";

/** What is at a path at one moment. */
export interface FileVersion {
  /** For a symbolic link, its target. */
  bytes: Uint8Array;
  /** Permission bits. If they are left out, a file keeps its own and a new file gets the usual ones. */
  mode?: number | undefined;
  isLink?: boolean | undefined;
}

export interface FileChange {
  path: string;
  /** What the path must still hold. Left out, it must not exist. */
  before?: FileVersion | undefined;
  /** Left out, the file is deleted. */
  after?: FileVersion | undefined;
}

/** A change whose `path` is the file's real path. */
export interface NamedChange extends FileChange {
  /** As messages call the file. */
  name: string;
}

/** Does not follow a symbolic link. Undefined if nothing is there. */
export function readFileVersion(path: string): FileVersion | undefined {
  try {
    const status = lstatSync(path);
    if (status.isSymbolicLink()) return { bytes: readlinkSync(path, "buffer"), isLink: true };
    if (!status.isFile()) throw new UserError(`${path} is a directory, pipe or device. Name a file.`);
    return { bytes: readFileSync(path), mode: status.mode & 0o7777 };
  } catch (error) {
    if (isMissingFile(error)) return undefined;
    throw error;
  }
}

export function hasSameContent(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a && b ? !a.isLink === !b.isLink && Buffer.compare(a.bytes, b.bytes) === 0 : a === b;
}

/** Whether a file stays a file, and so keeps its owner, attributes and hard links. */
export function isRewrite<Change extends FileChange>(
  change: Change,
): change is Change & { before: FileVersion; after: FileVersion } {
  return [change.before, change.after].every((version) => version && !version.isLink);
}
