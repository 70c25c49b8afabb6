// A commit records its steps before it starts, so that the next start can settle one that was killed. The record is a
// SQLite database for the sake of its lock, which the kernel frees however the process ends.

import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE } from "../../platform/atomic-write.ts";
import { type Diagnostic, errorCode, messageOf, UserError } from "../../platform/errors.ts";
import { hasSameContent, readFileVersion } from "./file-change.ts";
import { exists } from "./file-path.ts";
import { rollBack } from "./roll-back.ts";
import type { Step } from "./staged-write.ts";

/** It holds the version of the format. */
const SUFFIX = ".v1.db";
const LOCK = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE";
const READ_ONLY = new Set(["EROFS", "EACCES", "EPERM"]);
/** A journal is empty and unlocked for a moment after it is made. */
const NEWBORN_MS = 60_000;

interface Row {
  /** The step as JSON, less its bytes. */
  step: string;
  before: Uint8Array | null;
  after: Uint8Array | null;
}

/** Disposing of it ends the commit. Where no folder can be written, commits go unrecorded. */
export function openJournal(directory: string, steps: readonly Step[]): Disposable | undefined {
  const path = join(directory, crypto.randomUUID() + SUFFIX);
  using cleanup = new DisposableStack();
  try {
    mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    writeFileSync(path, "", { mode: PRIVATE_FILE_MODE });
    const database = cleanup.adopt(new Database(path), (opened) => discard(opened, path));
    // Only a power cut loses what is not flushed, and a rename keeps a single file whole even then.
    database.run(`PRAGMA busy_timeout = 5000; PRAGMA synchronous = ${steps.length > 1 ? "FULL" : "OFF"}`);
    database.run(`${LOCK}; CREATE TABLE steps(step, before, after)`);
    for (const step of steps) database.run("INSERT INTO steps VALUES (?, ?, ?)", rowOf(step));
    database.run("COMMIT");
    return cleanup.move();
  } catch (error) {
    if (READ_ONLY.has(errorCode(error) ?? "")) return undefined;
    throw new UserError(
      `Nothing was changed. The change cannot be recorded in ${directory}: ${messageOf(error)}. Free some space there.`,
    );
  }
}

function rowOf(step: Step): [Row["step"], Row["before"], Row["after"]] {
  const [before, after] = [step.before, step.after].map((version) => version && { ...version, bytes: undefined });
  return [JSON.stringify({ ...step, before, after }), step.before?.bytes ?? null, step.after?.bytes ?? null];
}

/** It is emptied under the lock, because Windows does not remove a file that is open. */
function discard(database: Database, path: string): void {
  if (process.platform === "win32") database.run("DROP TABLE IF EXISTS steps");
  else rmSync(path, { force: true });
  database.close();
  rmSync(path, { force: true });
}

/** Finishes or takes back the commits of processes that have died, and says what the user should know. */
export function settleJournals(directory: string): Diagnostic[] {
  const paths = readdirSync(directory).flatMap((name) => (name.endsWith(SUFFIX) ? [join(directory, name)] : []));
  return paths.flatMap((path): Diagnostic[] => {
    try {
      return settleJournal(path).map((message) => ({ type: "warning", message }));
    } catch (error) {
      if (errorCode(error) === "SQLITE_BUSY" || !existsSync(path)) return [];
      const message = `An interrupted change could not be taken back: ${messageOf(error)}. The next start tries again.`;
      return [{ type: "warning", path, message }];
    }
  });
}

function settleJournal(path: string): string[] {
  using database = new Database(path, { readwrite: true });
  const steps = recordedSteps(database);
  // This throws if the owner finished while we were opening it.
  const { size, mtimeMs } = statSync(path);
  if (size === 0 && Date.now() - mtimeMs < NEWBORN_MS) return [];
  const isDone = steps.every(isApplied);
  const left = isDone ? [] : steps.toReversed().filter((step) => !rollBack(step));
  for (const { spare } of steps) if (exists(spare)) rmSync(spare);
  discard(database, path);
  if (isDone) return [];
  const list = (some: Step[]): string => some.map((step) => step.path).join(", ");
  const except = left.length > 0 ? ` These have changed since, and were left as they are: ${list(left)}.` : "";
  return [`atomic was killed while it changed ${list(steps)}. That change has been taken back.${except}`];
}

/** None if the record is incomplete: the commit had then not begun. */
function recordedSteps(database: Database): Step[] {
  try {
    database.run(LOCK);
    if (!database.query("SELECT 1 FROM sqlite_schema").get()) return [];
    return database.query<Row, []>("SELECT * FROM steps").all().map(stepOf);
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? "")) return [];
    throw error;
  }
}

function stepOf(row: Row): Step {
  const step: Step = JSON.parse(row.step);
  for (const side of ["before", "after"] as const) step[side] &&= { ...step[side], bytes: row[side] ?? Buffer.of() };
  return step;
}

function isApplied({ path, after }: Step): boolean {
  // A new folder may have taken the name of a deleted file.
  const now = exists(join(path, "/")) && !after ? undefined : readFileVersion(path);
  return hasSameContent(now, after) && (after?.mode === undefined || after.mode === now?.mode);
}
