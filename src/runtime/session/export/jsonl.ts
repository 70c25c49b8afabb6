import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import { chain } from "../branch-copy.ts";
import { EXPORT_VERSION, type SessionEntry } from "../entries.ts";
import { toLine } from "../file/lines.ts";
import type { ReadonlySessionManager } from "../session-manager.ts";
import { writeExport } from "./destination.ts";
import { shareable } from "./shareable.ts";

/** Writes the active branch as a version 4 file that `--import` reads, and returns its path. */
export function exportJsonl(session: ReadonlySessionManager, secrets: SecretMasker, outputPath?: string): string {
  const { id, timestamp, cwd } = session.getHeader();
  // Version 4 renamed `timestamp`, but pi's listing still reads it.
  const header = { type: "session", version: EXPORT_VERSION, id, createdAt: timestamp, timestamp, cwd };
  const entries = shareable([...portableBranch(session).values()], secrets);
  return writeExport(session, outputPath, "jsonl", [header, ...entries].map(toLine).join(""));
}

/** The name and the labels belong to the whole session, and may have been set on a branch that is left out. */
function portableBranch(session: ReadonlySessionManager): Map<string, SessionEntry> {
  const branch = session.getBranch();
  const onBranch = new Set(branch.map(({ id }) => id));
  const latest = new Map<string, SessionEntry>();
  for (const entry of session.getEntries()) {
    if (entry.type === "session_info") latest.set("", entry);
    else if (entry.type === "label" && onBranch.has(entry.targetId)) latest.set(entry.targetId, entry);
  }
  return chain([...branch, ...latest.values().filter(({ id }) => !onBranch.has(id))]);
}
