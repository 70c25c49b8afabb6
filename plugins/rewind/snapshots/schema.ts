// The formats of the store. A new file goes through every step, as an old one goes through those that it lacks.

import type { Database } from "bun:sqlite";
import { UserError } from "atomic-agent/plugin";

const FORMAT_1 = `
  CREATE TABLE IF NOT EXISTS blobs (hash TEXT PRIMARY KEY, usedAt INTEGER NOT NULL, data BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS snapshots (id INTEGER PRIMARY KEY AUTOINCREMENT, takenAt INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS spans (id TEXT PRIMARY KEY, before INTEGER NOT NULL, after INTEGER);
  CREATE TABLE IF NOT EXISTS versions (
    path TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER,
    kind TEXT NOT NULL, mode INTEGER NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL, changedMs REAL NOT NULL,
    PRIMARY KEY (path, since)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS versionsBySince ON versions (since);
  CREATE INDEX IF NOT EXISTS versionsByUntil ON versions (until) WHERE until IS NOT NULL;`;

/** A span of format 1 was a pair of snapshots, and so becomes one command. Files are read again for their origins. */
const FORMAT_2 = `
  ALTER TABLE versions ADD COLUMN inode REAL;
  ALTER TABLE versions ADD COLUMN bornMs REAL;
  ALTER TABLE versions ADD COLUMN modifiedMs REAL;
  UPDATE versions SET size = -1 WHERE until IS NULL;
  CREATE TABLE IF NOT EXISTS heartbeats (span TEXT PRIMARY KEY, at INTEGER NOT NULL);
  ALTER TABLE spans RENAME TO pairs;
  CREATE TABLE spans (id TEXT PRIMARY KEY, startedAt INTEGER NOT NULL);
  CREATE TABLE commands (
    id INTEGER PRIMARY KEY, span TEXT NOT NULL, before INTEGER NOT NULL, after INTEGER, aliveAt INTEGER NOT NULL
  );
  CREATE TABLE writes (id INTEGER PRIMARY KEY, span TEXT NOT NULL, snapshot INTEGER NOT NULL, change TEXT NOT NULL);
  CREATE TABLE branches (span TEXT NOT NULL, repository TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (span, repository));
  CREATE TABLE listing (id INTEGER PRIMARY KEY, json TEXT);
  CREATE INDEX commandsBySpan ON commands (span);
  CREATE INDEX writesBySpan ON writes (span);
  CREATE INDEX writesBySnapshot ON writes (snapshot);
  INSERT INTO spans SELECT pairs.id, takenAt FROM pairs JOIN snapshots ON snapshots.id = before ORDER BY before;
  INSERT INTO commands (span, before, after, aliveAt)
    SELECT id, before, after, coalesce(at, 0) FROM pairs LEFT JOIN heartbeats ON span = id;
  DROP TABLE pairs;
  DROP TABLE heartbeats;`;

/** A snapshot names the blob that lists what it left out. The next one lists the files again, to find that. */
const FORMAT_3 = "ALTER TABLE snapshots ADD COLUMN ignored TEXT; DELETE FROM listing;";

const FORMATS = [FORMAT_1, FORMAT_2, FORMAT_3];

export function migrate(database: Database): void {
  const version = (): number => Number(database.query("PRAGMA user_version").values()[0]?.[0]);
  if (version() === FORMATS.length) return;
  if (version() > FORMATS.length) throw new UserError(`A newer atomic wrote ${database.filename}. Update this one.`);
  if (version() === 0) database.run("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
  const upgrade = database.transaction(() => {
    for (const format of FORMATS.slice(version())) database.run(format);
    database.run(`PRAGMA user_version = ${FORMATS.length}`);
  });
  upgrade.immediate();
}
