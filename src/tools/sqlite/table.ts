import type { Database } from "bun:sqlite";
import { UserError } from "../../platform/errors.ts";

export interface Table {
  name: string;
  /** Its CREATE statement. */
  sql: string;
  type: "table" | "view";
}

export function quoted(identifier: string): string {
  return `"${identifier.replaceAll('"', '""')}"`;
}

export function tablesOf(database: Database): Table[] {
  const sql =
    "SELECT name, sql, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name";
  return database.query<Table, []>(sql).all();
}

export function columnsOf(database: Database, { name }: Table): { name: string; pk: number }[] {
  return database.query<{ name: string; pk: number }, [string]>("SELECT name, pk FROM pragma_table_info(?)").all(name);
}

/** Reads `table` or `table:key`. A table whose own name holds a colon wins. */
export function locateRow(database: Database, reference: string): { table: Table; key: string | undefined } {
  const tables = tablesOf(database);
  const table = tables.findLast(({ name }) => `${reference}:`.toLowerCase().startsWith(`${name}:`.toLowerCase()));
  if (table) return { table, key: reference[table.name.length] && reference.slice(table.name.length + 1) };
  const known = tables.slice(0, 50).map(({ name }) => name);
  throw new UserError(`there is no table ${reference.split(":")[0]}. Its tables are: ${known.join(", ") || "none"}`);
}

/** The condition that picks one row. Its one parameter is the key. */
export function keyCondition(database: Database, table: Table, key: string): string {
  const [first, second] = columnsOf(database, table).filter(({ pk }) => pk > 0);
  if (second || table.type === "view") {
    throw new UserError(`${table.name} has no one-column key. Use ?where= to read it, and bash to change it`);
  }
  const column = first ? quoted(first.name) : "rowid";
  // A column without a declared type converts nothing, so a key that is stored as a number must be sought as one.
  const alsoAsNumber = /^(0|-?[1-9]\d*)$/.test(key) ? ` OR ${column} = ${key}` : "";
  return `(${column} = ?${alsoAsNumber})`;
}
