import { mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { replaceFile } from "../atomic-write.ts";
import { childEnvironment } from "../environment.ts";
import { messageOf, UserError } from "../errors.ts";

/** Generous, since a virus scanner may first read the whole file. */
const TRIAL_TIMEOUT_MS = 60_000;

/** Puts `program` at `path` in one step, once it has run here and called itself `version`. Else nothing changes. */
export function replaceProgram(path: string, program: Uint8Array, version: string): void {
  // Beside the old one, since a rename cannot cross file systems.
  const folder = mkdtempSync(join(dirname(path), `.${basename(path)}-update-`));
  try {
    const staged = join(folder, basename(path));
    replaceFile(staged, program, statSync(path).mode);
    const answer = askVersion(staged);
    if (answer !== version) {
      throw new UserError(
        `Version ${version} does not run here, so ${path} is unchanged. Asked for its version: ${answer}`,
      );
    }
    if (process.platform === "win32") swapRunningProgram(staged, path);
    else renameSync(staged, path);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** What `--version` prints, or why it could not. */
function askVersion(program: string): string {
  try {
    const options = { env: childEnvironment(), timeout: TRIAL_TIMEOUT_MS };
    const { success, stdout, stderr, signalCode, exitCode } = Bun.spawnSync([program, "--version"], options);
    return success ? stdout.toString().trim() : stderr.toString().trim() || `it ended with ${signalCode ?? exitCode}`;
  } catch (error) {
    return messageOf(error);
  }
}

/** Windows lets a running program be renamed but not replaced or deleted, so the old one stays until the next update. */
function swapRunningProgram(staged: string, path: string): void {
  const retired = `${path}.old`;
  renameSync(path, retired);
  try {
    renameSync(staged, path);
  } catch (error) {
    renameSync(retired, path);
    throw error;
  }
}
