// Who changed what. A span is one prompt's work, or one restore. It is made of writes and commands.

import type { Database } from "bun:sqlite";
import type { Change } from "./file-state.ts";

/** A change that was seen as it happened, and not told from snapshots. */
interface Write {
  span: string;
  /** The newest snapshot at the time, which places it among the commands. */
  snapshot: number;
  change: Change;
}

/** A time in which tools ran that may change anything. What they did is told from the snapshots on either side. */
export interface Command {
  before: number;
  /** Null while it runs, and for good if its process died. */
  after: number | null;
  /** When it was last known to be running. */
  aliveAt: number;
}

export class Ledger {
  constructor(private readonly database: Database) {}

  addSpan(): string {
    const id = crypto.randomUUID();
    this.database.query("INSERT INTO spans VALUES (?, ?)").run(id, Date.now());
    return id;
  }

  /** Undefined if the span has been pruned, or was recorded elsewhere. */
  startOf(span: string): number | undefined {
    const sql = "SELECT startedAt FROM spans WHERE id = ?";
    return this.database.query<{ startedAt: number }, [string]>(sql).get(span)?.startedAt;
  }

  /** Returns ids for `removeWrites`. */
  addWrites(span: string, changes: readonly Change[]): number[] {
    const insert = this.database.query(
      "INSERT INTO writes (span, snapshot, change) SELECT ?, coalesce(max(id), 0), ? FROM snapshots",
    );
    const add = (change: Change): number => Number(insert.run(span, JSON.stringify(change)).lastInsertRowid);
    return this.database.transaction(() => changes.map(add)).immediate();
  }

  removeWrites(ids: readonly number[]): void {
    this.database.query("DELETE FROM writes WHERE id IN (SELECT value FROM json_each(?))").run(JSON.stringify(ids));
  }

  writesOf(span: string): Write[] {
    return this.writes("span = ?", span);
  }

  /** Those of every session. */
  writesBetween(earlier: number, later: number): Write[] {
    return this.writes("snapshot >= ? AND snapshot < ?", earlier, later);
  }

  beginCommand(span: string, before: number): number {
    const sql = "INSERT INTO commands (span, before, aliveAt) VALUES (?, ?, ?)";
    return Number(this.database.query(sql).run(span, before, Date.now()).lastInsertRowid);
  }

  /** Notes that a command is still running or, with `after`, that it has ended. */
  updateCommand(id: number, after: number | null = null): void {
    this.database.query("UPDATE commands SET after = ?, aliveAt = ? WHERE id = ?").run(after, Date.now(), id);
  }

  commandsOf(span: string): Command[] {
    const sql = "SELECT before, after, aliveAt FROM commands WHERE span = ? ORDER BY before";
    return this.database.query<Command, [string]>(sql).all(span);
  }

  /** The commands of other spans that ran at some time between two snapshots. */
  commandsBeside(span: string, earlier: number, later: number): Command[] {
    const sql = `SELECT before, after, aliveAt FROM commands WHERE span != ?1 AND before < ?3
      AND coalesce(after > ?2, aliveAt > (SELECT takenAt FROM snapshots WHERE id = ?2))`;
    return this.database.query<Command, [string, number, number]>(sql).all(span, earlier, later);
  }

  addBranch(span: string, repository: string, name: string): void {
    this.database.query("INSERT OR IGNORE INTO branches VALUES (?, ?, ?)").run(span, repository, name);
  }

  /** What each repository had checked out when the span first touched it. */
  branchesOf(span: string): { repository: string; name: string }[] {
    const sql = "SELECT repository, name FROM branches WHERE span = ?";
    return this.database.query<{ repository: string; name: string }, [string]>(sql).all(span);
  }

  private writes(condition: string, ...values: (string | number)[]): Write[] {
    const sql = `SELECT span, snapshot, change FROM writes WHERE ${condition} ORDER BY id`;
    const rows = this.database.query<Omit<Write, "change"> & { change: string }, typeof values>(sql).all(...values);
    return rows.map((row) => ({ ...row, change: JSON.parse(row.change) }));
  }
}
