import type { Database } from "bun:sqlite";
import * as z from "zod";
import { tryOr, UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import { columnsOf, keyCondition, quoted, type Table } from "./table.ts";

const rowSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));
type Row = z.infer<typeof rowSchema>;

const BLOB_PLACEHOLDER = /^<blob, \d+ bytes>$/;

// OR ABORT overrides a table's own ON CONFLICT REPLACE, which would delete other rows.
export function insertRow(database: Database, table: Table, content: string): string {
  const row = parseRow(content);
  const names = checkedColumns(database, table, row);
  const source = names.length > 0 ? `(${names}) VALUES (${names.map(() => "?")})` : "DEFAULT VALUES";
  const { lastInsertRowid } = database.run(`INSERT OR ABORT INTO ${quoted(table.name)} ${source}`, Object.values(row));
  return `Inserted a row into ${table.name}${lastInsertRowid ? ` (rowid ${lastInsertRowid})` : ""}.`;
}

/** Updates one row or, with no content, deletes it. `seenRow` gives it as read prints it, if the model has seen that. */
export async function changeRow(
  database: Database,
  { table, key, content }: { table: Table; key: string; content: string },
  seenRow: () => Promise<string>,
): Promise<string> {
  const row = content.trim() ? parseRow(content) : undefined;
  if (row && Object.keys(row).length === 0) {
    throw new UserError("an update needs at least one column. To delete the row, send empty content");
  }
  const condition = keyCondition(database, table, key);
  const matches = database.query(`SELECT 1 FROM ${quoted(table.name)} WHERE ${condition} LIMIT 2`).all(key);
  if (matches.length > 1) {
    throw new UserError(`${table.name} has more than one row with the key ${key}. Read the table to see its keys`);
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
    ? `UPDATE OR ABORT ${quoted(table.name)} SET ${names.map((name) => `${name} = ?`)}`
    : `DELETE FROM ${quoted(table.name)}`;
  database.run(`${statement} WHERE ${condition}`, [...changed.map(([, value]) => value), key]);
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
