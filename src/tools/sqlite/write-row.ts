import type { Database } from "bun:sqlite";
import * as z from "zod";
import { UserError } from "../../platform/errors.ts";
import { columnsOf, keyCondition, locateRow, quoted, type Table } from "./table.ts";

const rowSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));
type Row = z.infer<typeof rowSchema>;

/** Inserts, updates or deletes exactly one row, and says which. */
export function writeRow(database: Database, reference: string, content: string): string {
  if (reference === "" || reference.includes("?")) {
    throw new UserError("write takes a.db:table to insert, or a.db:table:key to update or delete");
  }
  const { table, key } = locateRow(database, reference);
  const row = key !== undefined && content.trim() === "" ? undefined : parseRow(database, table, content);
  const names = Object.keys(row ?? {}).map(quoted);
  const values = Object.values(row ?? {});
  // OR ABORT overrides a table's own ON CONFLICT REPLACE, which would delete other rows.
  if (key === undefined) {
    const source =
      names.length > 0 ? `(${names.join(", ")}) VALUES (${names.map(() => "?").join(", ")})` : "DEFAULT VALUES";
    const { lastInsertRowid } = database.run(`INSERT OR ABORT INTO ${quoted(table.name)} ${source}`, values);
    return `Inserted a row into ${table.name}${lastInsertRowid ? ` (rowid ${lastInsertRowid})` : ""}.`;
  }
  if (row && names.length === 0) {
    throw new UserError("an update needs at least one column. To delete the row, send empty content");
  }

  const { sql, parameters } = keyCondition(database, table, key);
  const change = row
    ? `UPDATE OR ABORT ${quoted(table.name)} SET ${names.map((name) => `${name} = ?`).join(", ")}`
    : `DELETE FROM ${quoted(table.name)}`;
  database
    .transaction(() => {
      const matches = database.query(`SELECT 1 FROM ${quoted(table.name)} WHERE ${sql} LIMIT 2`).all(...parameters);
      if (matches.length !== 1) {
        throw new UserError(
          `${table.name} has ${matches.length > 0 ? "more than one row" : "no row"} with the key ${key}. Read the table to see its keys`,
        );
      }
      database.run(`${change} WHERE ${sql}`, [...values, ...parameters]);
    })
    .immediate();
  return `${row ? "Updated" : "Deleted"} row ${key} of ${table.name}.`;
}

function parseRow(database: Database, table: Table, content: string): Row {
  const row = rowSchema.safeParse(parseJson5(content)).data;
  if (!row) {
    throw new UserError(
      'the content must be one JSON object of strings, numbers, booleans or nulls, such as {"name": "Ada"}',
    );
  }
  const known = columnsOf(database, table).map(({ name }) => name);
  for (const [name, value] of Object.entries(row)) {
    if (!known.some((column) => column.toLowerCase() === name.toLowerCase())) {
      throw new UserError(`${table.name} has no column ${name}. Its columns are: ${known.join(", ")}`);
    }
    if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
      throw new UserError(`${name} is too large to stay exact. Send it as a string`);
    }
  }
  return row;
}

function parseJson5(text: string): unknown {
  try {
    return Bun.JSON5.parse(text);
  } catch {
    return undefined;
  }
}
