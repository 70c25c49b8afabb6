import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import { refusePlaceholders } from "../../platform/secrets/masker.ts";
import { realPathOf } from "../files/file-path.ts";
import { truncateHead } from "../output/truncate.ts";
import type { SearchSource, Target, TargetContext } from "../targets/target.ts";
import { textResult } from "../tool.ts";
import { readRows } from "./read-rows.ts";
import { select } from "./select.ts";
import { locateRow, quoted, tablesOf } from "./table.ts";
import { writeRow } from "./write-row.ts";

const MAX_SEARCHED_ROWS = 200_000;
const BUSY_TIMEOUT_MS = 3_000;

type Access = "read" | "write";

/**
 * A read-only connection cannot remove the -wal and -shm files that it makes. One that may write does, but would also
 * merge a log that it finds into the database, so reading takes one only if there is none.
 */
function openMode(path: string, access: Access): { readonly: true } | { readwrite: true } {
  const hasLog = ["-wal", "-journal"].some((suffix) => existsSync(realPathOf(path) + suffix));
  return access === "read" && hasLog ? { readonly: true } : { readwrite: true };
}

export function sqliteTarget(path: string, inner: string, { session, signal }: TargetContext): Target {
  const name = session.nameOf(path);
  if (!existsSync(path)) {
    throw new UserError(`${name} does not exist. Check the path, or create the database with bash.`);
  }

  async function withDatabase<T>(access: Access, work: (database: Database) => T | Promise<T>): Promise<T> {
    try {
      using database = new Database(path, openMode(path, access));
      database.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA query_only = ${access === "read"}`);
      return await work(database);
    } catch (error) {
      signal.throwIfAborted();
      throw new UserError(`${name}: ${messageOf(error)}.${access === "write" ? " Nothing was changed." : ""}`);
    }
  }

  async function tableHaystack(table: string): Promise<SearchSource> {
    const lines = await select({ path, sql: `SELECT * FROM ${quoted(table)}`, limit: MAX_SEARCHED_ROWS + 1 }, signal);
    if (lines.length > MAX_SEARCHED_ROWS) {
      throw new UserError(`${table} has too many rows to search. Read it with ?where= instead`);
    }
    return { kind: "text", name: `${name}:${table}`, lines };
  }

  const realPath = realPathOf(path);
  const hashOf = (row: string): number | bigint => Bun.hash(`${realPath}\0${row}`);

  /** A refusal shows the row, so the same call then succeeds. */
  async function seenRow(database: Database): Promise<string> {
    const [row = ""] = await readRows(database, inner, signal);
    if (session.shownRows.has(hashOf(row))) return row;
    session.shownRows.add(hashOf(row));
    throw new UserError(`you have not seen this row as it is now: ${row}. If it should still change, call again`);
  }

  return {
    async read() {
      const lines = await withDatabase("read", (database) => readRows(database, inner, signal));
      const { content, ...truncation } = truncateHead(session.environment.secrets.mask(lines.join("\n")));
      for (const row of lines.slice(0, truncation.outputLines)) session.shownRows.add(hashOf(row));
      const meta = { source: "sqlite", sourcePath: path } as const;
      if (!truncation.truncated) return textResult(content, { meta });
      return textResult(`${content}\n[Cut after line ${truncation.outputLines}. Ask for fewer rows or columns.]`, {
        meta,
        truncation,
      });
    },

    searchSources: () =>
      withDatabase("read", async (database) => {
        if (inner.includes("?") || (inner && locateRow(database, inner).key !== undefined)) {
          return [{ kind: "text", name: `${name}:${inner}`, lines: await readRows(database, inner, signal) }];
        }
        const tables = inner
          ? [locateRow(database, inner).table]
          : tablesOf(database).filter(({ type }) => type === "table");
        return Array.fromAsync(tables, (table) => tableHaystack(table.name));
      }),

    async write(content) {
      refusePlaceholders(content);
      signal.throwIfAborted();
      const report = await withDatabase("write", async (database) => {
        const report = await writeRow(database, { reference: inner, content, seenRow: () => seenRow(database) });
        // The model knows what it has just made of the row.
        const made =
          content.trim() && locateRow(database, inner).key !== undefined
            ? await readRows(database, inner, signal).catch(() => [])
            : [];
        for (const row of made) session.shownRows.add(hashOf(row));
        return report;
      });
      return textResult(report, { resolvedPath: path });
    },
  };
}
