import { Database } from "bun:sqlite";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { PRIVATE_DIRECTORY_MODE } from "../../../platform/atomic-write.ts";
import { errorCode, tryOr, UserError } from "../../../platform/errors.ts";
import { canonicalPath } from "../../../platform/paths.ts";

/** SQLite locks in steps, so two processes that start together can each be in the other's way. */
const ATTEMPTS = 4;
const MAX_PAUSE_MS = 20;

export class SessionBusyError extends UserError {
  override readonly name = "SessionBusyError";

  constructor(path: string) {
    super(
      `The session ${path} is open in another atomic. Close that one, or work on a copy: atomic --fork ${JSON.stringify(path)}`,
    );
  }
}

/**
 * The right to write one session file. Bun has no `flock`, but an empty SQLite database in an exclusive transaction
 * is the same thing on every platform: the kernel holds it, and frees it however the process ends.
 */
export function lockSession(sessionPath: string): Disposable {
  mkdirSync(dirname(sessionPath), { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
  const path = `${canonicalPath(sessionPath)}.lock`;
  const database = acquire(path, sessionPath);
  const lock = new DisposableStack();
  const release = (): void => lock.dispose();
  process.on("exit", release);
  lock.defer(() => {
    process.off("exit", release);
    // Windows keeps a file that is open. One that is left behind locks nothing.
    tryOr(() => rmSync(path));
    database.close();
  });
  return lock;
}

function acquire(path: string, sessionPath: string): Database {
  for (let attempt = 1; ; attempt++) {
    const database = new Database(path);
    if (tryLock(database, path)) return database;
    database.close();
    if (attempt === ATTEMPTS) throw new SessionBusyError(sessionPath);
    Bun.sleepSync(Math.random() * MAX_PAUSE_MS);
  }
}

function tryLock(database: Database, path: string): boolean {
  const inode = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;
  const opened = inode();
  try {
    database.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    if (errorCode(error) === "SQLITE_BUSY") return false;
    throw error;
  }
  // The last holder may have removed the file after we opened it, and a lock on that one would stop nobody.
  return opened !== undefined && opened === inode();
}
