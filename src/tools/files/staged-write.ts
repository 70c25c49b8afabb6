// The ways in which a change reaches the disk: creating a file, renaming a finished copy over it, overwriting it, or
// moving it aside.

import * as fs from "node:fs";
import { dirname } from "node:path";
import { errorCode, UserError } from "../../platform/errors.ts";
import { extendedAttributesOf } from "../libc.ts";
import { type FileVersion, isRewrite, type NamedChange } from "./file-change.ts";
import { mutationConflict } from "./file-errors.ts";

/** A change, with the names of all that it may leave on disk if it is cut short. */
export interface Step extends NamedChange {
  /** A temporary name beside the file: for its finished copy, or for the file itself until its deletion is final. */
  spare: string;
  /** The folders that must be made for it, deepest first. */
  newFolders: string[];
}

export class CreationConflict extends UserError {
  constructor(name: string) {
    super(mutationConflict("target_exists", `Another program created ${name} just now. Read it first.`).message);
  }
}

/** Causes for which a file may still be writable although it cannot be replaced, such as being a mount point. */
const IRREPLACEABLE = new Set(["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL"]);
const WRITE_BITS = 0o222;

/** Does all that can be done without touching the file, and returns the rest. */
export function stage(step: Step): () => void {
  const { name, path, spare } = step;
  if (!isRewrite(step)) {
    return () => {
      if (step.before) fs.renameSync(path, spare);
      if (step.after) create(step, step.after);
    };
  }
  const { after } = step;
  const status = fs.statSync(path);
  // A rename would get round the file's own permissions, and root may write to anything.
  if (((status.mode | (after.mode ?? 0)) & WRITE_BITS) === 0) {
    throw new UserError(`${name} is read-only. If it is meant to change, chmod it first.`);
  }
  if (status.mode & WRITE_BITS) fs.accessSync(path, fs.constants.W_OK);

  const inPlace = (): void => overwrite(path, after);
  const hasOwnAttributes = extendedAttributesOf(path).some((attribute) => attribute !== "security.selinux");
  if (status.nlink > 1 || hasOwnAttributes || !succeeds(() => finishCopy(step, after, status))) return inPlace;
  return () => succeeds(() => fs.renameSync(spare, path)) || inPlace();
}

function create({ name, path }: Step, { bytes, mode, isLink }: FileVersion): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  try {
    if (isLink) fs.symlinkSync(Buffer.from(bytes), path);
    else withOpenFile(fs.openSync(path, "wx", mode), mode, (descriptor) => writeFrom(descriptor, bytes, 0));
  } catch (error) {
    throw errorCode(error) === "EEXIST" ? new CreationConflict(name) : error;
  }
}

function finishCopy({ path, spare }: Step, after: FileVersion, status: fs.Stats): void {
  // On macOS and Windows, a copy carries the file's attributes and access lists.
  fs.copyFileSync(path, spare, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(spare, 0o600);
  withOpenFile(fs.openSync(spare, "r+"), after.mode ?? status.mode & 0o7777, (descriptor) => {
    writeFrom(descriptor, after.bytes, 0);
    fs.ftruncateSync(descriptor, after.bytes.length);
    const own = fs.fstatSync(descriptor);
    if (own.uid !== status.uid || own.gid !== status.gid) fs.fchownSync(descriptor, status.uid, status.gid);
  });
}

/** Changes the file itself, so that its hard links, owner and attributes stay. */
export function overwrite(path: string, { bytes, mode }: FileVersion): void {
  const status = fs.statSync(path);
  const newMode = mode === (status.mode & 0o7777) ? undefined : mode;
  if (newMode !== undefined) fs.chmodSync(path, newMode | 0o200);
  withOpenFile(fs.openSync(path, "r+"), newMode, (descriptor) => {
    // Growing is what a full disk refuses, so it comes before any old byte is overwritten.
    writeFrom(descriptor, bytes, status.size);
    fs.ftruncateSync(descriptor, bytes.length);
    if (!fs.readFileSync(path).equals(bytes)) writeFrom(descriptor, bytes, 0);
  });
}

function writeFrom(descriptor: number, bytes: Uint8Array, offset: number): void {
  for (let at = offset; at < bytes.length; ) at += fs.writeSync(descriptor, bytes, at, bytes.length - at, at);
}

/** After `work`, sets the mode and flushes the file to disk. It is closed whatever happens. */
function withOpenFile(descriptor: number, mode: number | undefined, work: (descriptor: number) => void): void {
  try {
    work(descriptor);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** False if the file cannot be replaced by another. */
function succeeds(replace: () => void): boolean {
  try {
    replace();
    return true;
  } catch (error) {
    if (IRREPLACEABLE.has(errorCode(error) ?? "")) return false;
    throw error;
  }
}
