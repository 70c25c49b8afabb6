// The three ways in which new bytes reach a file: creating it, renaming a finished copy over it, or overwriting it.

import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, UserError } from "../../platform/errors.ts";
import { extendedAttributesOf } from "../libc.ts";
import { mutationConflict } from "./file-errors.ts";

export interface FileWrite {
  /** As messages call it. */
  name: string;
  realPath: string;
  /** What the file must still hold; undefined if it must not exist. */
  before: Uint8Array | undefined;
  after: Uint8Array;
  /** Lets whoever may read the file run it too. */
  makeExecutable?: boolean;
}

export interface StagedWrite {
  apply(): void;
  /** Safe after an `apply` that failed. */
  undo(): void;
  discard(): void;
}

/** Causes for which a file may still be writable although it cannot be replaced, such as being a mount point. */
const IRREPLACEABLE = new Set(["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL"]);

/** Does all that can be done without touching the file. */
export function stageWrite(write: FileWrite): StagedWrite {
  const { name, realPath, before } = write;
  if (!before) return creation(write);
  const status = fs.statSync(realPath);
  // A rename would get round the file's own permissions, and root may write to anything.
  if ((status.mode & 0o222) === 0) {
    throw new UserError(`${name} is read-only. If it is meant to change, chmod it first.`);
  }
  fs.accessSync(realPath, fs.constants.W_OK);

  const inPlace = overwriting(write, before, status);
  const hasOwnAttributes = extendedAttributesOf(realPath).some((attribute) => attribute !== "security.selinux");
  if (status.nlink > 1 || hasOwnAttributes) return inPlace;
  try {
    return replacement(write, before, status, inPlace);
  } catch (error) {
    if (isIrreplaceable(error)) return inPlace;
    throw error;
  }
}

function creation({ name, realPath, after, makeExecutable }: FileWrite): StagedWrite {
  let isCreated = false;
  return {
    apply() {
      fs.mkdirSync(dirname(realPath), { recursive: true });
      try {
        withOpenFile(fs.openSync(realPath, "wx", makeExecutable ? 0o777 : 0o666), (descriptor) => {
          isCreated = true;
          fs.writeFileSync(descriptor, after);
        });
      } catch (error) {
        if (errorCode(error) !== "EEXIST") throw error;
        throw mutationConflict("target_exists", `Another program created ${name} just now. Read it first.`);
      }
    },
    undo() {
      if (isCreated) fs.rmSync(realPath, { force: true });
    },
    discard() {},
  };
}

function replacement(write: FileWrite, before: Uint8Array, status: fs.Stats, fallback: StagedWrite): StagedWrite {
  const { realPath, after } = write;
  const copy = join(dirname(realPath), `.atomic-${crypto.randomUUID().slice(0, 8)}.tmp`);
  const discard = (): void => fs.rmSync(copy, { force: true });
  try {
    // On macOS and Windows, a copy carries the file's attributes and access lists.
    fs.copyFileSync(realPath, copy, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    withOpenFile(fs.openSync(copy, "r+"), (descriptor) => {
      overwrite(descriptor, after);
      const own = fs.fstatSync(descriptor);
      if (own.uid !== status.uid || own.gid !== status.gid) fs.fchownSync(descriptor, status.uid, status.gid);
      fs.fchmodSync(descriptor, modeAfter(write, status));
    });
  } catch (error) {
    if (fs.existsSync(copy)) discard();
    throw error;
  }
  let isRenamed = false;
  return {
    apply() {
      try {
        fs.renameSync(copy, realPath);
        isRenamed = true;
      } catch (error) {
        if (!isIrreplaceable(error)) throw error;
        fallback.apply();
      }
    },
    undo: () => (isRenamed ? restore(realPath, before) : fallback.undo()),
    discard,
  };
}

function overwriting(write: FileWrite, before: Uint8Array, status: fs.Stats): StagedWrite {
  const { realPath, after, makeExecutable } = write;
  let isTouched = false;
  return {
    apply() {
      withOpenFile(fs.openSync(realPath, "r+"), (descriptor) => {
        isTouched = true;
        // Growing is what a full disk refuses, so it comes before any old byte is overwritten.
        writeFrom(descriptor, after, before.length);
        overwrite(descriptor, after);
        if (makeExecutable) fs.fchmodSync(descriptor, modeAfter(write, status));
      });
    },
    undo() {
      if (isTouched) restore(realPath, before);
    },
    discard() {},
  };
}

function restore(path: string, bytes: Uint8Array): void {
  withOpenFile(fs.openSync(path, "r+"), (descriptor) => {
    fs.ftruncateSync(descriptor, Math.min(bytes.length, fs.fstatSync(descriptor).size));
    if (!fs.readFileSync(path).equals(bytes)) overwrite(descriptor, bytes);
  });
}

function modeAfter({ makeExecutable }: FileWrite, { mode }: fs.Stats): number {
  return (mode & 0o7777) | (makeExecutable ? (mode & 0o444) >> 2 : 0);
}

function overwrite(descriptor: number, bytes: Uint8Array): void {
  writeFrom(descriptor, bytes, 0);
  fs.ftruncateSync(descriptor, bytes.length);
}

function writeFrom(descriptor: number, bytes: Uint8Array, offset: number): void {
  for (let at = offset; at < bytes.length; ) at += fs.writeSync(descriptor, bytes, at, bytes.length - at, at);
}

/** Flushes the file to disk after `work`, and closes it whatever happens. */
function withOpenFile(descriptor: number, work: (descriptor: number) => void): void {
  try {
    work(descriptor);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function isIrreplaceable(error: unknown): boolean {
  return IRREPLACEABLE.has(errorCode(error) ?? "");
}
