// One work tree's checkpoints, in one SQLite file that every session in that tree shares.
//
// Snapshots are numbered in order of time. A version of a file is a row that lasts from one snapshot until another,
// so a snapshot costs only what changed.

import { Database, SQLiteError } from "bun:sqlite";
import { existsSync, mkdirSync, readFileSync, readlinkSync, type Stats, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE, tryOr } from "atomic-agent/internal";
import { type FileVersion, UserError } from "atomic-agent/plugin";
import { type Change, type FileState, MAX_FILE_BYTES, type State, sameState } from "./file-state.ts";
import { Ledger } from "./ledger.ts";
import type { Listing, Survey } from "./listing.ts";
import { migrate } from "./schema.ts";
import { withFolders } from "./work-tree.ts";

/** What `lstat` said of a file. While it says the same, the file need not be read again. */
export interface Stamp {
  path: string;
  size: number;
  /** The file's ctime, or `JUST_CHANGED`. */
  changedMs: number;
}

/** Format 1 did not record where a file came from. */
export type Version = FileState & Stamp & Record<"inode" | "bornMs" | "modifiedMs", number | null>;

interface Retention {
  /** The time of the oldest span to keep. */
  since: number;
  count: number;
  /** Of stored contents that the newest snapshot does not need. */
  bytes: number;
}

/** However large they are, the last few prompts can be undone. */
const MIN_KEPT_SPANS = 5;
const BUSY_TIMEOUT_MS = 10_000;
const NEW_FILE_MODE = 0o666;

export class CheckpointStore implements Disposable {
  readonly ledger: Ledger;
  private readonly database: Database;

  /** Without a path it is kept in memory. */
  constructor(path: string | undefined) {
    if (path && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
      writeFileSync(path, "", { flag: "a", mode: PRIVATE_FILE_MODE });
    }
    this.database = new Database(path ?? ":memory:");
    this.ledger = new Ledger(this.database);
    try {
      this.database.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL`);
      migrate(this.database);
    } catch (error) {
      this.database.close();
      throw this.explain(error);
    }
  }

  [Symbol.dispose](): void {
    this.database.close();
  }

  get isInMemory(): boolean {
    return this.database.filename === ":memory:";
  }

  /** The newest snapshot; 0 if there is none. */
  get head(): number {
    return this.number("SELECT max(id) FROM snapshots");
  }

  /** SQLite's own errors name neither the file nor a remedy. Any other error is returned as it is. */
  explain(error: unknown): unknown {
    if (!(error instanceof SQLiteError)) return error;
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(error.code ?? "")) return this.damaged(error.message);
    return new UserError(
      `${this.database.filename} cannot be used (${error.message}). Check that it is writable and its disk has room, then try again.`,
    );
  }

  /** Runs `work` as one write. */
  transact<Result>(work: () => Result): Result {
    return this.database.transaction(work).immediate();
  }

  /** Stores the bytes and returns their hash. */
  putBlob(bytes: Uint8Array): string {
    const hash = hashOf(bytes);
    const known = this.database.query("UPDATE blobs SET usedAt = ? WHERE hash = ?").run(Date.now(), hash).changes > 0;
    const insert = this.database.query("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)");
    if (!known) insert.run(hash, Date.now(), Bun.zstdCompressSync(bytes, { level: 1 }));
    return hash;
  }

  holds({ bytes }: FileVersion): boolean {
    return this.database.query("SELECT 1 FROM blobs WHERE hash = ?").get(hashOf(bytes)) !== null;
  }

  getBlob(hash: string): Buffer {
    const row = this.database.query<{ data: Uint8Array }, [string]>("SELECT data FROM blobs WHERE hash = ?").get(hash);
    if (!row) throw this.damaged("a file is missing");
    const bytes = tryOr(() => Bun.zstdDecompressSync(row.data));
    // SQLite checks its own structure, but not what a row holds.
    if (!bytes || hashOf(bytes) !== hash) throw this.damaged("a file's contents have changed");
    return bytes;
  }

  /** Stores a file exactly as it is on disk, without git's filters. Undefined unless it is a file or a symlink. */
  putFile(file: string, status: Stats, maxBytes = MAX_FILE_BYTES): State {
    if (status.isSymbolicLink()) return this.stateOf({ bytes: readlinkSync(file, "buffer"), isLink: true });
    if (!status.isFile()) return undefined;
    const mode = status.mode & 0o7777;
    const bytes = status.size > maxBytes ? undefined : tryOr(() => readFileSync(file));
    return bytes ? this.stateOf({ bytes, mode }) : { kind: "left-out", mode, hash: `${status.size}@${status.mtimeMs}` };
  }

  /** Stores a version that the writer deals in. If it has no mode, it gets that of the file it replaces. */
  stateOf(version: FileVersion | undefined, replaced?: FileVersion): State {
    if (!version) return undefined;
    const hash = this.putBlob(version.bytes);
    if (version.isLink) return { kind: "link", mode: 0, hash };
    return { kind: "file", mode: version.mode ?? replaced?.mode ?? NEW_FILE_MODE & ~process.umask(), hash };
  }

  versionOf(state: State): FileVersion | undefined {
    if (!state) return undefined;
    const bytes = this.getBlob(state.hash);
    return state.kind === "link" ? { bytes, isLink: true } : { bytes, mode: state.mode };
  }

  get listing(): Listing | undefined {
    const json = this.database.query<{ json: string | null }, []>("SELECT json FROM listing").get()?.json;
    return json ? JSON.parse(json) : undefined;
  }

  hasChangedSince(snapshot: number): boolean {
    const sql = `SELECT ?1 < (SELECT min(id) FROM snapshots)
      OR EXISTS (SELECT 1 FROM versions WHERE since > ?1) OR EXISTS (SELECT 1 FROM versions WHERE until > ?1)`;
    return this.number(sql, snapshot) === 1;
  }

  newestStamps(): Stamp[] {
    return this.database.query<Stamp, []>("SELECT path, size, changedMs FROM versions WHERE until IS NULL").all();
  }

  /** The files and folders that a snapshot left out, because git ignored them. */
  ignoredAt(snapshot: number): string[] {
    const sql = "SELECT ignored FROM snapshots WHERE id = ?";
    const hash = this.database.query<{ ignored: string | null }, [number]>(sql).get(snapshot)?.ignored;
    return hash ? JSON.parse(this.getBlob(hash).toString()) : [];
  }

  /** Formats 1 and 2 kept no such list. */
  listsIgnored(snapshot: number): boolean {
    return this.number("SELECT ignored IS NOT NULL FROM snapshots WHERE id = ?", snapshot) === 1;
  }

  /** A test for those, and for all that is in such a folder. */
  wasIgnored(snapshot: number): (path: string) => boolean {
    const ignored = new Set(this.ignoredAt(snapshot));
    return (path) => !withFolders([path]).isDisjointFrom(ignored);
  }

  /** Records a snapshot as what differs from the head; undefined if `head` is no longer the head. */
  addSnapshot(head: number, outdated: Iterable<string>, updated: Version[], survey?: Survey): number | undefined {
    const database = this.database;
    return this.transact(() => {
      if (this.head !== head) return undefined;
      const { ignored, ...listing } = survey ?? {};
      if (survey) database.query("INSERT OR REPLACE INTO listing VALUES (1, ?)").run(JSON.stringify(listing));
      const list = ignored ? this.putBlob(Buffer.from(JSON.stringify(ignored))) : null;
      const add = database.query(`INSERT INTO snapshots (takenAt, ignored)
        VALUES (?, coalesce(?, (SELECT ignored FROM snapshots WHERE id = ?)))`);
      const id = Number(add.run(Date.now(), list, head).lastInsertRowid);
      const end = database.query("UPDATE versions SET until = ? WHERE path = ? AND until IS NULL");
      const begin = database.query("INSERT INTO versions VALUES (?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?)");
      for (const path of outdated) end.run(id, path);
      for (const { path, kind, mode, hash, size, changedMs, inode, bornMs, modifiedMs } of updated) {
        begin.run(path, id, kind, mode, hash, size, changedMs, inode, bornMs, modifiedMs);
      }
      return id;
    });
  }

  /** What differs between two snapshots, the earlier first. */
  changesBetween(earlier: number, later: number): Change<Version>[] {
    const byPath = (condition: string): Map<string, Version> => {
      const sql = `SELECT * FROM versions WHERE ${condition}`;
      const rows = this.database.query<Version, [number, number]>(sql).all(earlier, later);
      return new Map(rows.map((row) => [row.path, row]));
    };
    const ended = byPath("+since <= ?1 AND until > ?1 AND until <= ?2");
    const begun = byPath("since > ?1 AND since <= ?2 AND (until IS NULL OR until > ?2)");
    return [...new Set([...ended.keys(), ...begun.keys()])]
      .map((path) => ({ path, before: ended.get(path), after: begun.get(path) }))
      .filter(({ before, after }) => !sameState(before, after));
  }

  timeOf(snapshot: number): number {
    return this.number("SELECT takenAt FROM snapshots WHERE id = ?", snapshot);
  }

  /** The first snapshot that is later than both another and a time. */
  snapshotAfter(snapshot: number, time: number): number | undefined {
    return this.number("SELECT min(id) FROM snapshots WHERE id > ? AND takenAt > ?", snapshot, time) || undefined;
  }

  /** Forgets the oldest spans until the rest are within every limit. */
  prune({ since, count, bytes }: Retention): void {
    this.forget(since, count);
    for (let kept = count >> 1; kept >= MIN_KEPT_SPANS && this.historyExceeds(bytes); kept >>= 1) {
      this.forget(since, kept);
    }
  }

  private historyExceeds(bytes: number): boolean {
    if (this.number("PRAGMA page_count") * this.number("PRAGMA page_size") <= bytes) return false;
    const inHead = "SELECT hash FROM versions WHERE until IS NULL";
    return this.number(`SELECT sum(length(data)) FROM blobs WHERE hash NOT IN (${inHead})`) > bytes;
  }

  private forget(time: number, count: number): void {
    const sql = "SELECT max(rowid) FROM spans WHERE startedAt < ? OR rowid <= (SELECT max(rowid) FROM spans) - ?";
    const last = this.number(sql, time, count);
    if (last === 0 && this.number("SELECT min(id) < max(id) AND min(takenAt) < ? FROM snapshots", time) === 0) return;
    // Another process may be in the middle of a snapshot, with blobs stored that nothing refers to yet.
    const settled = this.number("SELECT min(startedAt) FROM spans WHERE rowid > ?", last) || time;
    this.transact(() =>
      this.database.run(`
        DELETE FROM spans WHERE rowid <= ${last};
        DELETE FROM commands WHERE span NOT IN (SELECT id FROM spans);
        DELETE FROM writes WHERE span NOT IN (SELECT id FROM spans);
        DELETE FROM branches WHERE span NOT IN (SELECT id FROM spans);
        DELETE FROM snapshots WHERE id < coalesce((SELECT min(before) FROM commands), ${this.head});
        DELETE FROM versions WHERE until <= (SELECT min(id) FROM snapshots);
        DELETE FROM blobs WHERE usedAt <= ${settled} AND hash NOT IN (
          SELECT hash FROM versions UNION SELECT ignored FROM snapshots WHERE ignored IS NOT NULL
          UNION SELECT atom FROM writes, json_tree(change) WHERE key = 'hash'
        );`),
    );
  }

  private damaged(cause: string): UserError {
    return new UserError(
      `${this.database.filename} is damaged (${cause}). Delete it and restart atomic; only this project's checkpoints are lost.`,
    );
  }

  private number(sql: string, ...values: number[]): number {
    return Number(this.database.query(sql).values(...values)[0]?.[0] ?? 0);
  }
}

function hashOf(bytes: Uint8Array): string {
  return Bun.SHA256.hash(bytes, "base64url");
}
