import { mkdirSync, rmdirSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, tryOr, UserError } from "./errors.ts";

const HEARTBEAT_MS = 2_000;
/** A lock that has missed this much of its heartbeat belongs to a dead process. */
const STALE_MS = 10_000;
const WAIT_LIMIT_MS = 60_000;
const POLL_MS = 15;

/** Runs `work` while holding the `<path>.lock` directory, which is the lock that pi takes too. */
export async function withFileLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const lock = `${path}.lock`;
  mkdirSync(dirname(lock), { recursive: true });
  const deadline = Date.now() + WAIT_LIMIT_MS;
  while (!tryAcquire(lock)) {
    if (Date.now() > deadline) throw new UserError(`Another process holds ${lock}. Wait for it, or stop it.`);
    await Bun.sleep(POLL_MS);
  }
  // It fails if the lock was taken from us while the process was suspended; the work in hand still finishes.
  using _heartbeat = setInterval(() => tryOr(() => utimesSync(lock, new Date(), new Date())), HEARTBEAT_MS);
  return await Promise.try(work).finally(() => remove(lock));
}

function tryAcquire(lock: string): boolean {
  if (tryCreate(lock)) return true;
  // Two waiters may both find it stale. Only one may break it, or the second would break the first's new lock.
  const breaker = `${lock}.breaking`;
  if (isStale(breaker)) remove(breaker);
  if (isStale(lock) && tryCreate(breaker)) {
    if (isStale(lock)) remove(lock);
    remove(breaker);
  }
  return false;
}

function tryCreate(directory: string): boolean {
  try {
    mkdirSync(directory);
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

function isStale(directory: string): boolean {
  const status = statSync(directory, { throwIfNoEntry: false });
  return status !== undefined && Date.now() - status.mtimeMs > STALE_MS;
}

/** A lock is an empty directory. Anything else of that name is somebody's own, and stays. */
function remove(directory: string): void {
  try {
    rmdirSync(directory);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return;
    throw new UserError(`${directory} is in the way of a lock of that name. Move or delete it.`, { cause: error });
  }
}
