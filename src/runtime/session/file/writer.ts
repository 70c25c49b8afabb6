import {
  closeSync,
  constants,
  fstatSync,
  fsync,
  fsyncSync,
  mkdirSync,
  openSync,
  readSync,
  statSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE } from "../../../platform/atomic-write.ts";
import { errorCode, messageOf, tryOr, UserError } from "../../../platform/errors.ts";
import { LINE_FEED, toLine } from "./lines.ts";
import { lockSession } from "./lock.ts";

const APPEND = constants.O_RDWR | constants.O_APPEND;
/** The most that a power cut can take from a session that stays open. */
const SYNC_DELAY_MS = 1_000;

/** Appends records to one session file. What the disk refuses is held, to the byte, until it can be written. */
export class SessionWriter {
  private held: Disposable | undefined;
  private file: { descriptor: number; inode: number } | undefined;
  private waiting: string[] = [];
  /** The rest of a write that failed part of the way through. */
  private unwritten: Buffer = Buffer.alloc(0);
  private syncTimer: Timer | undefined;
  /** How much of it is known to have reached the disk. */
  private syncedBytes = 0;

  /** `bytes` is the size of the file as we last knew it. */
  constructor(
    readonly path: string,
    private bytes: number,
  ) {}

  /** Takes the lock if we lack it. Returns whether the file was written to while it was unlocked. */
  lock(): boolean {
    if (this.held) return false;
    try {
      this.held = lockSession(this.path);
      process.prependListener("exit", this.release);
    } catch (error) {
      throw this.explain(error);
    }
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? this.bytes;
    const changed = size !== this.bytes;
    this.bytes = size;
    return changed;
  }

  /** Lets go of the file and its lock, once what is written is on the disk. A later write takes them again. */
  readonly release = (): void => {
    process.off("exit", this.release);
    this.closeFile();
    this.held?.[Symbol.dispose]();
    this.held = undefined;
  };

  enqueue(line: string): void {
    this.waiting.push(line);
  }

  /** Writes all that is waiting, or throws a UserError and keeps it. `everyRecord` is for when the file is gone. */
  flush(everyRecord: () => object[]): void {
    if (this.bytes > 0 && this.waiting.length === 0 && this.unwritten.length === 0) return;
    this.lock();
    try {
      this.write(this.intactFile() ?? this.openFile(everyRecord));
    } catch (error) {
      throw this.explain(error);
    }
    this.syncTimer ??= setTimeout(() => this.sync(), SYNC_DELAY_MS).unref();
  }

  /** Forces what is written onto the disk, in the background: waiting for each entry would slow every tool call. */
  sync(): void {
    const { file, bytes } = this;
    clearTimeout(this.syncTimer);
    this.syncTimer = undefined;
    if (!file || bytes === this.syncedBytes) return;
    // Some file systems cannot do this. A write that fails is reported by `flush`.
    fsync(file.descriptor, (error) => {
      if (!error && file === this.file) this.syncedBytes = bytes;
    });
  }

  /** The open descriptor, unless the file has been deleted, replaced or changed since our last write. */
  private intactFile(): number | undefined {
    if (!this.file) return undefined;
    const now = statSync(this.path, { throwIfNoEntry: false });
    return now?.ino === this.file.inode && now.size === this.bytes ? this.file.descriptor : undefined;
  }

  /** An empty file gets the whole session, and a line that somebody else left torn is ended first. */
  private openFile(everyRecord: () => object[]): number {
    this.closeFile();
    mkdirSync(dirname(this.path), { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    const descriptor = openSync(this.path, APPEND | constants.O_CREAT, PRIVATE_FILE_MODE);
    const { ino, size } = fstatSync(descriptor);
    this.file = { descriptor, inode: ino };
    this.bytes = size;
    this.syncedBytes = 0;
    if (size === 0) {
      this.unwritten = Buffer.alloc(0);
      this.waiting = everyRecord().map(toLine);
    } else if (this.unwritten.length === 0 && endsMidLine(descriptor, size)) {
      this.waiting.unshift("\n");
    }
    return descriptor;
  }

  private closeFile(): void {
    const file = this.file;
    this.file = undefined;
    if (!file) return;
    if (this.bytes !== this.syncedBytes) tryOr(() => fsyncSync(file.descriptor));
    closeSync(file.descriptor);
  }

  private write(descriptor: number): void {
    const lines = Buffer.from(this.waiting.splice(0).join(""));
    this.unwritten = this.unwritten.length === 0 ? lines : Buffer.concat([this.unwritten, lines]);
    while (this.unwritten.length > 0) {
      const written = writeSync(descriptor, this.unwritten);
      this.bytes += written;
      this.unwritten = this.unwritten.subarray(written);
    }
  }

  private explain(error: unknown): UserError {
    if (error instanceof UserError) return error;
    const full = ["ENOSPC", "EDQUOT", "EFBIG"].includes(errorCode(error) ?? "");
    return new UserError(
      full
        ? `The session cannot be saved to ${this.path}: the disk is full. Free some space and continue. Unsaved entries stay in memory until atomic exits.`
        : `The session cannot be saved to ${this.path} (${messageOf(error)}). Make it writable, choose another folder with --session-dir, or use --no-session.`,
    );
  }
}

function endsMidLine(descriptor: number, size: number): boolean {
  const last = Buffer.alloc(1);
  readSync(descriptor, last, 0, 1, size - 1);
  return last[0] !== LINE_FEED;
}
