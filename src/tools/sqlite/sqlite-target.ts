import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import { refusePlaceholders } from "../../platform/secrets/masker.ts";
import { realPathOf } from "../files/file-path.ts";
import { truncateHead } from "../output/truncate.ts";
import type { SearchSource, Target, TargetContext } from "../targets/target.ts";
import { textResult } from "../tool.ts";
import { readRows } from "./read-rows.ts";
import { select, withoutDigests } from "./select.ts";
import { locateRow, quoted, type Table, tablesOf } from "./table.ts";
import { changeRow, insertRow } from "./write-row.ts";

const MAX_SEARCHED_ROWS = 200_000;
const BUSY_TIMEOUT_MS = 3_000;

export function sqliteTarget(path: string, inner: string, { session, signal }: TargetContext): Target {
  const name = session.nameOf(path);
  if (!existsSync(path))
    throw new UserError(`${name} does not exist. Check the path, or create the database with bash.`);
  const realPath = realPathOf(path);
  const hashOf = (row: string): number | bigint => Bun.hash(`${realPath}\0${row}`);

  /** If `work` rejects, closing the database undoes all that it did. */
  async function withDatabase<T>(access: "read" | "write", work: (database: Database) => Promise<T>): Promise<T> {
    // A read-only connection cannot remove the -wal and -shm files that it makes. One that may write does, but would
    // also merge a log that it finds into the database, so reading takes one only if there is none.
    const hasLog = ["-wal", "-journal"].some((suffix) => existsSync(realPath + suffix));
    try {
      using database = new Database(path, access === "read" && hasLog ? { readonly: true } : { readwrite: true });
      database.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA query_only = ${access === "read"}`);
      return await work(database);
    } catch (error) {
      signal.throwIfAborted();
      throw new UserError(`${name}: ${messageOf(error)}.${access === "write" ? " Nothing was changed." : ""}`);
    }
  }

  async function sourceOf(table: Table): Promise<SearchSource> {
    const sql = `SELECT * FROM ${quoted(table.name)}`;
    const lines = (await select({ path, sql, limit: MAX_SEARCHED_ROWS + 1 }, signal)).map(withoutDigests);
    if (lines.length <= MAX_SEARCHED_ROWS) return { kind: "text", name: `${name}:${table.name}`, lines };
    throw new UserError(`${table.name} has too many rows to search. Read it with ?where= instead`);
  }

  /** A refusal shows the row, so the same call then succeeds. */
  async function seenRow(database: Database): Promise<string> {
    const [row = ""] = await readRows(database, inner, signal);
    const shown = withoutDigests(row);
    if (session.shownRows.has(hashOf(row))) return shown;
    session.shownRows.add(hashOf(row));
    throw new UserError(`you have not seen this row as it is now: ${shown}. If it should still change, call again`);
  }

  return {
    async read() {
      const lines = await withDatabase("read", (database) => readRows(database, inner, signal));
      const text = lines.map(withoutDigests).join("\n");
      const { content, ...truncation } = truncateHead(session.environment.secrets.mask(text));
      for (const row of lines.slice(0, truncation.outputLines)) session.shownRows.add(hashOf(row));
      const meta = { source: "sqlite", sourcePath: path } as const;
      if (!truncation.truncated) return textResult(content, { meta });
      const notice = `[Cut after line ${truncation.outputLines}. Ask for fewer rows or columns.]`;
      return textResult(`${content}\n${notice}`, { meta, truncation });
    },

    searchSources: () =>
      withDatabase("read", async (database) => {
        if (!inner)
          return Array.fromAsync(
            tablesOf(database).filter(({ type }) => type === "table"),
            sourceOf,
          );
        const located = inner.includes("?") ? undefined : locateRow(database, inner);
        if (located && located.key === undefined) return [await sourceOf(located.table)];
        const lines = (await readRows(database, inner, signal)).map(withoutDigests);
        return [{ kind: "text", name: `${name}:${inner}`, lines }];
      }),

    async write(content) {
      refusePlaceholders(content);
      signal.throwIfAborted();
      return withDatabase("write", async (database) => {
        if (inner === "" || inner.includes("?")) {
          throw new UserError("write takes a.db:table to insert, or a.db:table:key to update or delete");
        }
        const { table, key } = locateRow(database, inner);
        database.run("PRAGMA foreign_keys = ON; BEGIN IMMEDIATE");
        const report =
          key === undefined
            ? insertRow(database, table, content)
            : await changeRow(database, { table, key, content }, () => seenRow(database));
        database.run("COMMIT");
        // The model knows what it has just made of the row.
        const made = key !== undefined && content.trim() ? await readRows(database, inner, signal).catch(() => []) : [];
        for (const row of made) session.shownRows.add(hashOf(row));
        return textResult(report, { resolvedPath: path });
      });
    },
  };
}
