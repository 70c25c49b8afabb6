import { statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { PRIVATE_FILE_MODE, replaceFile } from "../../../platform/atomic-write.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { canonicalPath, isDirectory, resolvePath } from "../../../platform/paths.ts";
import { APP_NAME } from "../../../platform/product.ts";
import { fileNameOf } from "../catalog/locations.ts";
import { EXPORT_VERSION } from "../entries.ts";
import { readHeader } from "../file/read.ts";
import type { ReadonlySessionManager } from "../session-manager.ts";

/** Writes an export and returns its path. `target` may be a file or a folder, and is relative to where atomic runs. */
export function writeExport(
  session: ReadonlySessionManager,
  target: string | undefined,
  extension: string,
  contents: string,
): string {
  const chosen = resolvePath(target ?? ".", process.cwd());
  const name = `${APP_NAME}-session-${basename(fileNameOf(session.getHeader()), ".jsonl")}.${extension}`;
  try {
    const path = isDirectory(chosen) ? join(chosen, name) : chosen;
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isFile()) refuseToOverwriteSession(path, session, extension);
    // A pipe or a device, such as /dev/stdout, is written to and never replaced.
    if (existing && !existing.isFile()) writeFileSync(path, contents);
    else replaceFile(path, contents, existing ? undefined : PRIVATE_FILE_MODE);
    return path;
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`The export cannot be written to ${chosen} (${messageOf(error)}). Choose another path.`);
  }
}

/** An export holds one branch at most, so only an earlier export of the same session may give way to it. */
function refuseToOverwriteSession(path: string, session: ReadonlySessionManager, extension: string): void {
  const header = readHeader(path);
  if (!header) return;
  const isLive = canonicalPath(path) === canonicalPath(session.getSessionFile() ?? "");
  if (extension === "jsonl" && header.id === session.getSessionId() && header.version === EXPORT_VERSION && !isLive)
    return;
  throw new UserError(`${path} holds a session, which the export would destroy. Choose another path.`);
}
