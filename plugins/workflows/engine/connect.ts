// Opens OpenWorkflow's two backends. Each migrates under a lock, since two processes doing it at once collide.

import { abortable, errorCode, withFileLock } from "atomic-agent/internal";
import { messageOf, resolvePath, UserError } from "atomic-agent/plugin";
import type { Backend } from "openworkflow/internal";
import { Database } from "./database.ts";
import { retryThroughOutage } from "./retrying-backend.ts";

const POSTGRES_URL = /^postgres(ql)?:\/\//;
const SQLITE_URL = /^sqlite:(?:\/\/)?(.+)$/;
/** Few, so that hundreds of workers fit one server: a worker's queries are short and far apart. */
const CONNECTIONS = 2;
const CONNECT_TIMEOUT_SECONDS = 10;
const RECONNECT_SECONDS = 0.1;
const CLOSE_TIMEOUT_SECONDS = 1;
const MIGRATION_LOCK = "atomic-workflow-migrations";
const BUSY_TIMEOUT_MS = 10_000;

export async function connect(url: string, pool: string): Promise<Database> {
  const [, file] = SQLITE_URL.exec(url) ?? [];
  if (file) return connectSqlite(resolvePath(file, process.cwd()), pool);
  if (POSTGRES_URL.test(url)) return connectPostgres(url, pool);
  throw new UserError("The database must be written as postgres://user@host/name, or as sqlite:<file>.");
}

export async function connectSqlite(file: string, pool: string): Promise<Database> {
  const { BackendSqlite } = await import("openworkflow/sqlite");
  try {
    const open = (): Backend => BackendSqlite.connect(file, { namespaceId: pool });
    const backend = await withFileLock(file, () => retryThroughOutage(BUSY_TIMEOUT_MS, open));
    return new Database(backend, () => backend.stop());
  } catch (error) {
    throw new UserError(`${file} cannot be opened (${rootCause(error)}). Check that it is a database of runs.`);
  }
}

async function connectPostgres(url: string, pool: string): Promise<Database> {
  const { BackendPostgres } = await import("openworkflow/postgres");
  const { default: postgres } = await import("postgres");
  // The parser's own error would quote the password.
  const address = URL.parse(url);
  if (!address) throw new UserError("The database URL is malformed. Percent-encode special characters in it.");
  const sql = postgres(url, {
    max: CONNECTIONS,
    connect_timeout: CONNECT_TIMEOUT_SECONDS,
    backoff: () => RECONNECT_SECONDS,
    // A pooler in transaction mode does not keep prepared statements.
    prepare: false,
    onnotice: () => {},
    transform: { column: { from: postgres.toCamel } },
  });
  const close = (): Promise<void> => sql.end({ timeout: CLOSE_TIMEOUT_SECONDS });
  try {
    // The driver dials for ever if something accepts the connection and drops it, as a tunnel to a dead server does.
    await abortable(sql`SELECT 1`.execute(), AbortSignal.timeout(CONNECT_TIMEOUT_SECONDS * 1_000));
    await sql.begin(async (lock) => {
      await lock`SELECT pg_advisory_xact_lock(hashtext(${MIGRATION_LOCK}))`;
      await (await BackendPostgres.connect(url)).stop();
    });
  } catch (error) {
    await close();
    throw new UserError(
      `PostgreSQL at ${address.host}${address.pathname} cannot be used (${rootCause(error)}). Check the URL and the server.`,
    );
  }
  return new Database(BackendPostgres.fromPool(sql, { namespaceId: pool }), close);
}

function rootCause(error: unknown): string {
  if (error instanceof Error && error.cause) return rootCause(error.cause);
  return messageOf(error) || (errorCode(error) ?? "no reason given");
}
