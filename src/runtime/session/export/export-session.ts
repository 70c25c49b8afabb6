// Writes exports. Each function returns the path that it wrote.

import { statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { PRIVATE_FILE_MODE, replaceFile } from "../../../platform/atomic-write.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { canonicalPath, isDirectory, resolvePath } from "../../../platform/paths.ts";
import { APP_NAME } from "../../../platform/product.ts";
import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import { fileNameOf } from "../catalog/locations.ts";
import { EXPORT_VERSION, type SessionEntry } from "../entries.ts";
import { toLine } from "../file/lines.ts";
import { readHeader } from "../file/read.ts";
import type { SessionManager } from "../session-manager.ts";
import { chain } from "../tree.ts";
import { shareable } from "./shareable.ts";

/** The path's extension chooses the format, and the default is HTML. */
export async function exportSession(
  { sessionManager: session, secrets }: { sessionManager: SessionManager; secrets: SecretMasker },
  path?: string,
): Promise<string> {
  if (/\.jsonl$/i.test(path ?? "")) return exportJsonl(session, secrets, path);
  if (!/\.md$/i.test(path ?? "")) return exportHtml(session, secrets, path);
  return writeExport(session, path, "md", (await import("./markdown.ts")).renderSessionMarkdown(session, secrets));
}

export async function exportHtml(session: SessionManager, secrets: SecretMasker, path?: string): Promise<string> {
  return writeExport(session, path, "html", (await import("./document.ts")).renderSessionHtml(session, secrets));
}

/** The active branch, as a version 4 file that `--import` reads. */
export function exportJsonl(session: SessionManager, secrets: SecretMasker, path?: string): string {
  const branch = session.getBranch();
  const onBranch = new Set(branch.map(({ id }) => id));
  // The name and the labels belong to the whole session, and may have been set on a branch that is left out.
  const latest = new Map<string, SessionEntry>();
  for (const entry of session.getEntries()) {
    if (entry.type === "session_info") latest.set("", entry);
    else if (entry.type === "label" && onBranch.has(entry.targetId)) latest.set(entry.targetId, entry);
  }
  const entries = chain([...branch, ...latest.values().filter(({ id }) => !onBranch.has(id))]);
  const { id, timestamp, cwd } = session.getHeader();
  // Version 4 renamed `timestamp`, but pi's listing still reads it.
  const header = { type: "session", version: EXPORT_VERSION, id, createdAt: timestamp, timestamp, cwd };
  const records = [header, ...shareable([...entries.values()], secrets)];
  return writeExport(session, path, "jsonl", records.map(toLine).join(""));
}

/** `target` may be a file or a folder, and is relative to where atomic runs. */
function writeExport(session: SessionManager, target: string | undefined, extension: string, contents: string): string {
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
function refuseToOverwriteSession(path: string, session: SessionManager, extension: string): void {
  const header = readHeader(path);
  if (!header) return;
  const isLive = canonicalPath(path) === canonicalPath(session.getSessionFile() ?? "");
  if (extension === "jsonl" && header.id === session.getSessionId() && header.version === EXPORT_VERSION && !isLive)
    return;
  throw new UserError(`${path} holds a session, which the export would destroy. Choose another path.`);
}
