import { lstatSync, type Stats } from "node:fs";
import { isMissingFile } from "atomic-agent/internal";

/** A larger file is left out of snapshots. */
export const MAX_FILE_BYTES = 10 * 1024 ** 2;
/** The writer hands over what it replaces, so those files may be larger. */
export const MAX_WRITTEN_BYTES = 512 * 1024 ** 2;
export const LEFT_OUT = `no checkpoint holds it (over ${MAX_FILE_BYTES / 1024 ** 2} MB, unreadable, or in a large folder outside git)`;

export interface FileState {
  /** A file is `left-out` if it is too large or cannot be read. */
  kind: "file" | "link" | "left-out";
  mode: number;
  /** Of the bytes, or of a link's target. For a file that is left out, anything that changes when it does. */
  hash: string;
}

/** Undefined where there is no file. */
export type State = FileState | undefined;

export interface Change<Side extends FileState = FileState> {
  path: string;
  before: Side | undefined;
  after: Side | undefined;
  /** It is the work of `edit` or `write` alone, or the reverse of that. Any other is backed up before it is restored. */
  byWriter?: boolean | undefined;
}

const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2_000;

/** A file can change again within one tick of the file system's clock, so a time that recent is not recorded. */
export const JUST_CHANGED = -1;

/** Whether a file's time is surely before a moment. It lags the clock by up to a tick, which is long on some disks. */
export function isSettled(fileTime: number, moment: number): boolean {
  return moment - fileTime > (fileTime % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
}

export function reversed<Kind extends Change>(change: Kind): Kind {
  return { ...change, before: change.after, after: change.before };
}

export function sameState(a: State, b: State): boolean {
  return a?.hash === b?.hash && a?.kind === b?.kind && a?.mode === b?.mode;
}

export function statusOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissingFile(error)) return undefined;
    throw error;
  }
}
