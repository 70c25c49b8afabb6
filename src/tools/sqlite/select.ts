// A SELECT can run for ever, and SQLite cannot be interrupted from JavaScript, so each one gets a process of its own.

import { devNull } from "node:os";
import { dirname } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { runProcess } from "../../platform/run-process.ts";

const TIME_LIMIT_MS = 30_000;
const MAX_OUTPUT_BYTES = 32 * 1024 ** 2;

interface Select {
  path: string;
  sql: string;
  parameters?: string[];
  limit: number;
}

const WORKER = `
const { path, sql, parameters = [], limit } = await Bun.stdin.json();
const plain = (_, value) => {
  if (typeof value === "bigint") return JSON.rawJSON(String(value));
  if (value === Infinity || value === -Infinity) return String(value);
  return value instanceof Uint8Array ? "<blob, " + value.length + " bytes>" : value;
};
const digests = (row) => Object.values(row).map((value) => (value instanceof Uint8Array ? "\\0" + Bun.hash(value) : ""));
const lineOf = (row) => JSON.stringify(row, plain) + digests(row).join("");
try {
  const database = new (require("bun:sqlite").Database)(path, { readonly: true, safeIntegers: true });
  database.run("PRAGMA busy_timeout = 3000; PRAGMA query_only = ON");
  const rows = [];
  for (const row of database.query(sql).iterate(...parameters)) if (rows.push(lineOf(row)) >= limit) break;
  await Bun.write(Bun.stdout, rows.join("\\n"));
} catch (error) {
  await Bun.write(Bun.stderr, error.message);
  process.exit(1);
}`;

/** What is shown of a row from `select`. */
export function withoutDigests(row: string): string {
  return row.replace(/\0.*/, "");
}

/** The rows as JSON lines, with integers exact and blobs as their size. A digest of each blob follows a NUL. */
export async function select(request: Select, signal: AbortSignal): Promise<string[]> {
  // Run as Bun, the binary would otherwise load the bunfig.toml and .env of its directory.
  const command = [process.execPath, `--config=${devNull}`, "--no-env-file", "--eval", WORKER];
  const { code, stdout, stderr, killed } = await runProcess(command, {
    cwd: dirname(process.execPath),
    env: { BUN_BE_BUN: "1" },
    input: JSON.stringify(request),
    timeoutMs: TIME_LIMIT_MS,
    maxBytes: MAX_OUTPUT_BYTES,
    signal,
  });
  signal.throwIfAborted();
  if (code === 0 && !killed) return stdout.split("\n").filter(Boolean);
  throw new UserError(stderr || `the query took over ${TIME_LIMIT_MS / 1_000} s or gave too much. Narrow it`);
}
