// One work tree's checkpoints, in one SQLite file that every session in that tree shares.
//
// Snapshots are numbered in order of time. A version of a file is a row that lasts from one snapshot until another,
// so a snapshot costs only what changed.

import { Database, SQLiteError } from "bun:sqlite";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import { type FileState, sameState } from "./file-state.ts";

/** What `lstat` said of a file. While it says the same, the file need not be read again. */
export interface Stamp {
  path: string;
  size: number;
  /** The file's ctime, or `JUST_CHANGED`. */
  changedMs: number;
}

/** A file can change again within one tick of the file system's clock, so a time that recent is not recorded. */
export const JUST_CHANGED = -1;

export type Version = FileState & Stamp;

export interface Change {
  path: string;
  before: FileState | undefined;
  after: FileState | undefined;
}

/** A change as two snapshots hold it. */
export interface StoredChange extends Change {
  before: Version | undefined;
  after: Version | undefined;
}

/** The snapshots on either side of some work. There is no `after` if the process died during it. */
export interface Span {
  before: number;
  after: number | null;
}

export interface Retention {
  /** The time of the oldest snapshot to keep. */
  since: number;
  count: number;
  /** Of stored contents that the newest snapshot does not need. */
  bytes: number;
}

const FORMAT_VERSION = 1;
/** However large they are, the last few prompts can be undone. */
const MIN_KEPT_SNAPSHOTS = 10;
const BUSY_TIMEOUT_MS = 10_000;

const NEW_FILE_SETTINGS = `PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA user_version = ${FORMAT_VERSION}`;
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS blobs (hash TEXT PRIMARY KEY, usedAt INTEGER NOT NULL, data BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, takenAt INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS spans (id TEXT PRIMARY KEY, before INTEGER NOT NULL, after INTEGER);
  CREATE TABLE IF NOT EXISTS heartbeats (span TEXT PRIMARY KEY, at INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS versions (
    path TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER,
    kind TEXT NOT NULL, mode INTEGER NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL, changedMs REAL NOT NULL,
    PRIMARY KEY (path, since)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS versionsBySince ON versions (since);
  CREATE INDEX IF NOT EXISTS versionsByUntil ON versions (until) WHERE until IS NOT NULL;`;

const VERSIONS = "SELECT path, kind, mode, hash, size, changedMs FROM versions";

export class CheckpointStore implements Disposable {
  readonly #database: Database;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    if (!existsSync(path)) writeFileSync(path, "", { flag: "a", mode: PRIVATE_FILE_MODE });
    this.#database = new Database(path);
    try {
      this.#database.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL`);
      const version = this.#number("PRAGMA user_version");
      if (version > FORMAT_VERSION) throw new UserError(`A newer atomic wrote ${path}. Update this one.`);
      if (version === 0) this.#database.run(NEW_FILE_SETTINGS);
      this.#database.run(SCHEMA);
    } catch (error) {
      this.#database.close();
      throw this.explain(error);
    }
  }

  [Symbol.dispose](): void {
    this.#database.close();
  }

  /** The newest snapshot; 0 if there is none. */
  get head(): number {
    return this.#number("SELECT max(id) FROM snapshots");
  }

  /** SQLite's own errors name neither the file nor a remedy. Any other error is returned as it is. */
  explain(error: unknown): unknown {
    if (!(error instanceof SQLiteError)) return error;
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(error.code ?? "")) return this.#damaged(error.message);
    return new UserError(
      `${this.#database.filename} cannot be used (${error.message}). Check that it is writable and its disk has room, then try again.`,
    );
  }

  /** Runs `work` as one write. */
  transact<Result>(work: () => Result): Result {
    return this.#database.transaction(work).immediate();
  }

  /** Stores the bytes and returns their hash. */
  putBlob(bytes: Uint8Array): string {
    const hash = hashOf(bytes);
    const known = this.#database.query("UPDATE blobs SET usedAt = ? WHERE hash = ?").run(Date.now(), hash).changes > 0;
    if (!known) {
      this.#database
        .query("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)")
        .run(hash, Date.now(), Bun.zstdCompressSync(bytes, { level: 1 }));
    }
    return hash;
  }

  getBlob(hash: string): Buffer {
    const row = this.#database.query<{ data: Uint8Array }, [string]>("SELECT data FROM blobs WHERE hash = ?").get(hash);
    if (!row) throw this.#damaged("a file is missing");
    const bytes = decompress(row.data);
    // SQLite checks its own structure, but not what a row holds.
    if (!bytes || hashOf(bytes) !== hash) throw this.#damaged("a file's contents have changed");
    return bytes;
  }

  newestStamps(): Stamp[] {
    return this.#database.query<Stamp, []>("SELECT path, size, changedMs FROM versions WHERE until IS NULL").all();
  }

  ignoreFilesAt(snapshot: number): Version[] {
    const sql = `${VERSIONS} WHERE '/' || path GLOB '*/.gitignore' AND since <= ?1 AND (until IS NULL OR until > ?1)`;
    return this.#database.query<Version, [number]>(sql).all(snapshot);
  }

  /** Records a snapshot as what differs from the head; undefined if `head` is no longer the head. */
  addSnapshot(head: number, outdated: readonly string[], updated: readonly Version[]): number | undefined {
    const database = this.#database;
    return this.transact(() => {
      if (this.head !== head) return undefined;
      const id = Number(database.query("INSERT INTO snapshots (takenAt) VALUES (?)").run(Date.now()).lastInsertRowid);
      const end = database.query("UPDATE versions SET until = ? WHERE path = ? AND until IS NULL");
      const begin = database.query("INSERT INTO versions VALUES (?, ?, NULL, ?, ?, ?, ?, ?)");
      for (const path of outdated) end.run(id, path);
      for (const { path, kind, mode, hash, size, changedMs } of updated) {
        begin.run(path, id, kind, mode, hash, size, changedMs);
      }
      return id;
    });
  }

  /** What differs between two snapshots, the earlier first. */
  changesBetween(earlier: number, later: number): StoredChange[] {
    const byPath = (condition: string): Map<string, Version> => {
      const rows = this.#database
        .query<Version, [number, number]>(`${VERSIONS} WHERE ${condition}`)
        .all(earlier, later);
      return new Map(rows.map((row) => [row.path, row]));
    };
    const ended = byPath("+since <= ?1 AND until > ?1 AND until <= ?2");
    const begun = byPath("since > ?1 AND since <= ?2 AND (until IS NULL OR until > ?2)");
    return [...new Set([...ended.keys(), ...begun.keys()])]
      .map((path) => ({ path, before: ended.get(path), after: begun.get(path) }))
      .filter(({ before, after }) => !sameState(before, after));
  }

  putSpan(id: string, { before, after }: Span): void {
    this.#database.query("INSERT OR REPLACE INTO spans VALUES (?, ?, ?)").run(id, before, after);
  }

  getSpan(id: string): Span | undefined {
    return this.#database.query<Span, [string]>("SELECT before, after FROM spans WHERE id = ?").get(id) ?? undefined;
  }

  /** Notes that the work of a span is still going on. */
  putHeartbeat(span: string): void {
    this.#database.query("INSERT OR REPLACE INTO heartbeats VALUES (?, ?)").run(span, Date.now());
  }

  lastHeartbeat(span: string): number | undefined {
    return this.#database.query<{ at: number }, [string]>("SELECT at FROM heartbeats WHERE span = ?").get(span)?.at;
  }

  /** Forgets the oldest snapshots until the rest are within every limit, but never the head. */
  prune({ since, count, bytes }: Retention): void {
    this.#forget(since, count);
    for (let kept = count >> 1; kept >= MIN_KEPT_SNAPSHOTS && this.#historyExceeds(bytes); kept >>= 1) {
      this.#forget(since, kept);
    }
  }

  #historyExceeds(bytes: number): boolean {
    if (this.#number("PRAGMA page_count") * this.#number("PRAGMA page_size") <= bytes) return false;
    const inHead = "SELECT hash FROM versions WHERE until IS NULL";
    return this.#number(`SELECT sum(length(data)) FROM blobs WHERE hash NOT IN (${inHead})`) > bytes;
  }

  #forget(time: number, count: number): void {
    const { head } = this;
    const firstRecent = this.#number(`SELECT min(id) FROM snapshots WHERE takenAt >= ${time}`) || head;
    const oldest = Math.max(firstRecent, head - count);
    if (oldest <= this.#number("SELECT min(id) FROM snapshots")) return;
    // Another process may be in the middle of a snapshot, with blobs stored that nothing refers to yet.
    const settled = this.#number(`SELECT takenAt FROM snapshots WHERE id = ${oldest}`);
    this.transact(() =>
      this.#database.run(`
        DELETE FROM snapshots WHERE id < ${oldest};
        DELETE FROM spans WHERE before < ${oldest};
        DELETE FROM heartbeats WHERE span NOT IN (SELECT id FROM spans);
        DELETE FROM versions WHERE until <= ${oldest};
        DELETE FROM blobs WHERE usedAt <= ${settled} AND hash NOT IN (SELECT hash FROM versions);`),
    );
  }

  #damaged(cause: string): UserError {
    return new UserError(
      `${this.#database.filename} is damaged (${cause}). Delete it and restart atomic; only this project's checkpoints are lost.`,
    );
  }

  #number(sql: string): number {
    return Number(this.#database.query(sql).values()[0]?.[0] ?? 0);
  }
}

function hashOf(bytes: Uint8Array): string {
  return Bun.SHA256.hash(bytes, "base64url");
}

function decompress(data: Uint8Array): Buffer | undefined {
  try {
    return Bun.zstdDecompressSync(data);
  } catch {
    return undefined;
  }
}
