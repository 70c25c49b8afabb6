import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { canonicalPath } from "./paths.ts";

export const PRIVATE_FILE_MODE = 0o600;
export const PRIVATE_DIRECTORY_MODE = 0o700;

/**
 * Replaces one of our own files so that a reader sees the old contents or the new, whatever happens.
 * A symlink stays a link, and the mode stays unless one is given. The user's files go through tools/files instead.
 */
export function replaceFile(path: string, contents: string | Uint8Array, mode?: number): void {
  const target = canonicalPath(path);
  const finalMode = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
  // Not named after the target, whose name may already be as long as names can be.
  const staged = join(dirname(target), `.atomic-${crypto.randomUUID().slice(0, 8)}.tmp`);
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(staged, contents, { flag: "wx", mode: finalMode, flush: true });
    if (finalMode !== undefined) chmodSync(staged, finalMode);
    renameSync(staged, target);
  } catch (error) {
    rmSync(staged, { force: true });
    throw error;
  }
}
