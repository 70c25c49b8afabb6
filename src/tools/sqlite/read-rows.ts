import type { Database } from "bun:sqlite";
import { tryOr, UserError } from "../../platform/errors.ts";
import { select } from "./select.ts";
import { keyCondition, locateRow, quoted, type Table, tablesOf } from "./table.ts";

const MAX_TABLES = 500;
const COUNT_LIMIT = 50_001;
const QUERY_ROWS = 1_000;
const PAGE_ROWS = { usual: 20, most: 500 };
const SAMPLE_ROWS = { usual: 5, most: 100 };
const OPTIONS = ["limit", "offset", "where", "order", "schema", "id", "sampleRows"];
const QUOTED_OR_COMMENT = /('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\])|--.*|\/\*[\s\S]*?\*\//g;

/** What `inner` selects, as lines: "" for the tables, `?q=SQL`, `table`, `table:key` or `table?options`. */
export async function readRows(database: Database, inner: string, signal: AbortSignal): Promise<string[]> {
  if (inner === "") return tableSummaries(database);
  const path = database.filename;
  if (inner.startsWith("?q=")) {
    // A row is an object, in which a join's second `id` would hide the first. A subquery renames it `id:1`.
    const sql = `SELECT * FROM (${checkedQuery(decoded(inner.slice("?q=".length)))})`;
    const rows = await select({ path, sql, limit: QUERY_ROWS + 1 }, signal);
    return paged(rows, QUERY_ROWS, "Add LIMIT and OFFSET");
  }

  const [, reference = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(inner) ?? [];
  const options = parseOptions(query);
  const { table, key = options.id } = locateRow(database, reference);
  const all = `SELECT * FROM ${quoted(table.name)}`;
  if (key !== undefined) {
    const sql = `${all} WHERE ${keyCondition(database, table, key)}`;
    const rows = await select({ path, sql, parameters: [key], limit: 1 }, signal);
    if (rows.length > 0) return rows;
    throw new UserError(`${table.name} has no row with the key ${key}. Read the table to see its keys`);
  }
  const { where, order, limit, offset, schema } = options;
  if (schema !== undefined || (where ?? order ?? limit ?? offset) === undefined) {
    const count = bounded(options.sampleRows, SAMPLE_ROWS);
    return [table.sql, ...(count > 0 ? await select({ path, sql: all, limit: count }, signal) : [])];
  }
  const count = bounded(limit, PAGE_ROWS);
  const skipped = bounded(offset, { usual: 0, most: Number.MAX_SAFE_INTEGER });
  const clauses = [
    all,
    where && `WHERE (${where})`,
    order && `ORDER BY ${order.replace(/:(asc|desc)\b/gi, " $1")}`,
    `LIMIT -1 OFFSET ${skipped}`,
  ];
  const rows = await select({ path, sql: checkedQuery(clauses.filter(Boolean).join("\n")), limit: count + 1 }, signal);
  return paged(rows, count, `Continue with offset=${skipped + count}`);
}

function tableSummaries(database: Database): string[] {
  const summaryOf = ({ name, type }: Table): object => {
    if (type === "view") return { view: name };
    const sql = `SELECT count(*) FROM (SELECT 1 FROM ${quoted(name)} LIMIT ${COUNT_LIMIT})`;
    // A virtual table may need a module that this SQLite lacks.
    const rows = tryOr(() => database.query(sql).values()[0]?.[0], null);
    return { table: name, rows, ...(rows === COUNT_LIMIT && { orMore: true }) };
  };
  const summaries = tablesOf(database)
    .slice(0, MAX_TABLES + 1)
    .map((table) => JSON.stringify(summaryOf(table)));
  return paged(summaries, MAX_TABLES, "Use bash to list them all");
}

function paged(rows: string[], count: number, remedy: string): string[] {
  if (rows.length === 0) return ["[No rows.]"];
  return rows.length > count ? [...rows.slice(0, count), `[There are more than these ${count}. ${remedy}.]`] : rows;
}

function parseOptions(query: string): Record<string, string | undefined> {
  const options: Record<string, string> = {};
  for (const pair of query.split(/&(?=\w+(?:=|&|$))/).filter(Boolean)) {
    const [name = "", ...value] = pair.split("=");
    if (!OPTIONS.includes(name)) {
      throw new UserError(`${name} is not an option. Use ${OPTIONS.join(", ")}, or ?q=SELECT… with no table`);
    }
    options[name] = decoded(value.join("="));
  }
  return options;
}

/** Models write SQL both plainly and URL-encoded. A space or a quote shows it to be plain, as in `LIKE '%20%'`. */
function decoded(text: string): string {
  if (/\s|'%/.test(text)) return text;
  return tryOr(() => decodeURIComponent(/^(select|with)\+/i.test(text) ? text.replaceAll("+", " ") : text), text);
}

function bounded(text: string | undefined, { usual, most }: { usual: number; most: number }): number {
  if (text === undefined) return usual;
  if (/^\d+$/.test(text)) return Math.min(Number(text), most);
  throw new UserError(`${text} is not a number of rows. Give a whole number`);
}

/** The bare statement. The connection is read-only as well; this check is what gives a clear answer. */
function checkedQuery(sql: string): string {
  const statement = sql
    .replace(QUOTED_OR_COMMENT, (_, text: string | undefined) => text ?? " ")
    .replace(/;[;\s]*$/, "")
    .trim();
  if (!/^(select|with|values)\b/i.test(statement) || statement.replace(QUOTED_OR_COMMENT, "").includes(";")) {
    throw new UserError("only one SELECT can be read. Use write to change rows");
  }
  if (/\b(sqlite_|pragma_)\w/i.test(statement.replace(/'[^']*'/g, ""))) {
    throw new UserError("SQLite's own tables are not offered. Read a table to see its schema");
  }
  return statement;
}
