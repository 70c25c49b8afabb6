// Copies whole sessions into storage.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE, replaceFile } from "../../../platform/atomic-write.ts";
import { type Diagnostic, messageOf, UserError } from "../../../platform/errors.ts";
import { SESSION_VERSION, type SessionHeader } from "../entries.ts";
import { toLine } from "../file/lines.ts";
import { readSession, type SessionContents } from "../file/read.ts";
import { forkedHeader, newHeader } from "../header.ts";
import { fileNameOf, homeOf, isForeignSession, type SessionLocation } from "./locations.ts";
import { findById } from "./lookup.ts";

/** A session that has been read, and perhaps given a new header, but is not yet in storage. */
export type SessionCopy = Omit<SessionContents, "bytes"> & { header: SessionHeader };

export class SessionExistsError extends UserError {
  override readonly name = "SessionExistsError";
}

/** The session in a file, with its id, at the version that we store. */
export function readCopy(path: string, cwd: string): SessionCopy {
  const { header, entries, diagnostics } = readSession(path);
  if (!header && entries.size === 0) throw new UserError(`${path} is empty: it holds no session. Check the path.`);
  return { header: { ...(header ?? newHeader(cwd)), version: SESSION_VERSION }, entries, diagnostics };
}

/** Every branch of the session in a file, as a new session of the project at `cwd`. */
export function readFork(path: string, cwd: string, id?: string): SessionCopy {
  const copy = readCopy(path, cwd);
  return { ...copy, header: forkedHeader(copy.header, path, cwd, id) };
}

export function refuseTakenId(place: SessionLocation, id: string): void {
  const taken = findById(place, "all", id).find(({ path }) => !isForeignSession(path, place));
  if (!taken) return;
  throw new SessionExistsError(
    `The session ${id} is already stored, in ${taken.path}. Open it with --session ${id}, or copy the file under a new id with --fork.`,
  );
}

/**
 * The file to continue in place of `path`. That is `path` itself, unless it is pi's; then it is our copy, and
 * `diagnostics` say what was left out in making one.
 */
export function adopt(path: string, place: SessionLocation): { path: string; diagnostics: Diagnostic[] } {
  if (!isForeignSession(path, place)) return { path, diagnostics: [] };
  const theirs = readCopy(path, place.cwd);
  const home = { ...place, cwd: theirs.header.cwd || place.cwd };
  const ourFile = (id: string): string | undefined =>
    findById(home, "project", id).find((found) => !isForeignSession(found.path, place))?.path;
  const storeAs = (header: SessionHeader): ReturnType<typeof adopt> => ({
    path: store({ header, entries: theirs.entries }, homeOf(home)),
    diagnostics: theirs.diagnostics,
  });

  const copy = ourFile(theirs.header.id);
  if (copy === undefined) return storeAs(theirs.header);
  const newestId = [...theirs.entries.keys()].at(-1);
  if (newestId === undefined || readSession(copy).entries.has(newestId)) return { path: copy, diagnostics: [] };

  // pi has gone on with its own file, so the two are different sessions. The id leads back to the same one next time.
  const forkId = Bun.randomUUIDv5(`${theirs.header.id}/${newestId}`, "url");
  const fork = ourFile(forkId);
  return fork ? { path: fork, diagnostics: [] } : storeAs(forkedHeader(theirs.header, path, home.cwd, forkId));
}

/** Writes a session whole, or not at all, and returns its path. */
export function store({ header, entries }: Omit<SessionCopy, "diagnostics">, folder: string): string {
  const path = join(folder, fileNameOf(header));
  try {
    mkdirSync(folder, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    replaceFile(path, [header, ...entries.values()].map(toLine).join(""), PRIVATE_FILE_MODE);
  } catch (error) {
    throw new UserError(
      `The session cannot be copied to ${path} (${messageOf(error)}). Free some space there, or choose another folder with --session-dir.`,
    );
  }
  return path;
}
