import type { Database } from "bun:sqlite";
import * as z from "zod";
import { tryOr, UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import { columnsOf, keyCondition, locateRow, quoted, type Table } from "./table.ts";

const rowSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));
type Row = z.infer<typeof rowSchema>;

const BLOB_PLACEHOLDER = /^<blob, \d+ bytes>$/;

export interface RowWrite {
  /** `table` or `table:key`. */
  reference: string;
  content: string;
  /** The row that is about to change, as `read` prints it. Rejects unless the model has seen it so. */
  seenRow(): Promise<string>;
}

/** Inserts, updates or deletes exactly one row, and says which. If it rejects, closing the database undoes all. */
export async function writeRow(database: Database, { reference, content, seenRow }: RowWrite): Promise<string> {
  if (reference === "" || reference.includes("?")) {
    throw new UserError("write takes a.db:table to insert, or a.db:table:key to update or delete");
  }
  const { table, key } = locateRow(database, reference);
  const row = key !== undefined && content.trim() === "" ? undefined : parseRow(content);
  database.run("PRAGMA foreign_keys = ON; BEGIN IMMEDIATE");
  const report =
    key === undefined
      ? insert(database, table, row ?? {})
      : await change(database, { table, key, row, content }, seenRow);
  database.run("COMMIT");
  return report;
}

// OR ABORT overrides a table's own ON CONFLICT REPLACE, which would delete other rows.
function insert(database: Database, table: Table, row: Row): string {
  const names = checkedColumns(database, table, row);
  const source =
    names.length > 0 ? `(${names.join(", ")}) VALUES (${names.map(() => "?").join(", ")})` : "DEFAULT VALUES";
  const { lastInsertRowid } = database.run(`INSERT OR ABORT INTO ${quoted(table.name)} ${source}`, Object.values(row));
  return `Inserted a row into ${table.name}${lastInsertRowid ? ` (rowid ${lastInsertRowid})` : ""}.`;
}

async function change(
  database: Database,
  { table, key, row, content }: { table: Table; key: string; row: Row | undefined; content: string },
  seenRow: RowWrite["seenRow"],
): Promise<string> {
  if (row && Object.keys(row).length === 0) {
    throw new UserError("an update needs at least one column. To delete the row, send empty content");
  }
  const { sql, parameters } = keyCondition(database, table, key);
  const matches = database.query(`SELECT 1 FROM ${quoted(table.name)} WHERE ${sql} LIMIT 2`).all(...parameters);
  if (matches.length !== 1) {
    throw new UserError(
      `${table.name} has ${matches.length > 0 ? "more than one row" : "no row"} with the key ${key}. Read the table to see its keys`,
    );
  }
  // A column that is sent back as it was shown is left alone, since JSON cannot spell every value: a blob, for one.
  const line = await seenRow();
  const shown = parseRow(line);
  const keepsDigits = (content.match(/\d{16,}/g) ?? []).every((digits) => line.includes(digits));
  const changed = Object.entries(row ?? {}).filter(
    ([name, value]) => value !== shown[name] || (isInexact(value) && !keepsDigits),
  );
  if (row && changed.length === 0) return `No change: row ${key} of ${table.name} already has these values.`;
  const names = checkedColumns(database, table, Object.fromEntries(changed));
  const statement = row
    ? `UPDATE OR ABORT ${quoted(table.name)} SET ${names.map((name) => `${name} = ?`).join(", ")}`
    : `DELETE FROM ${quoted(table.name)}`;
  database.run(`${statement} WHERE ${sql}`, [...changed.map(([, value]) => value), ...parameters]);
  const changes = Number(database.query("SELECT total_changes()").values()[0]?.[0]);
  const others = changes > 1 ? ` Foreign keys or triggers changed ${plural(changes - 1, "other row")}.` : "";
  return `${row ? "Updated" : "Deleted"} row ${key} of ${table.name}.${others}`;
}

function parseRow(content: string): Row {
  const row = rowSchema.safeParse(tryOr(() => Bun.JSON5.parse(content))).data;
  if (row) return row;
  throw new UserError(
    'the content must be one JSON object of strings, numbers, booleans or nulls, such as {"name": "Ada"}',
  );
}

/** The row's column names, quoted. */
function checkedColumns(database: Database, table: Table, row: Row): string[] {
  const known = columnsOf(database, table).map(({ name }) => name);
  return Object.entries(row).map(([name, value]) => {
    if (!known.some((column) => column.toLowerCase() === name.toLowerCase())) {
      throw new UserError(`${table.name} has no column ${name}. Its columns are: ${known.join(", ")}`);
    }
    if (isInexact(value)) throw new UserError(`${name} is too large to stay exact. Send it as a string`);
    if (BLOB_PLACEHOLDER.test(String(value))) {
      throw new UserError(`${value} only stands for a blob. Leave ${name} out, or set it with bash`);
    }
    return quoted(name);
  });
}

function isInexact(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}
