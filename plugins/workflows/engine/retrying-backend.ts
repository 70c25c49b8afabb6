import { errorCode } from "atomic-agent/internal";
import type { Backend } from "openworkflow/internal";

const FIRST_DELAY_MS = 10;
const LONGEST_DELAY_MS = 500;
/** An outage shorter than this cannot have cost anybody a lease. */
const BLIP_MS = 500;
/** Time for every owner to find the database back, and to renew the lease that ran out while it was away. */
const RECOVERY_MS = 3_000;

const NETWORK_CODES = /^(ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN|CONNECT_TIMEOUT)/;
const DRIVER_CODES = /^(CONNECTION_CLOSED|SQLITE_BUSY|SQLITE_PROTOCOL)/;
/** PostgreSQL's states for a lost connection, a shutdown, too many clients, a deadlock, and a failover. */
const SERVER_CODES = /^(08|57P0[123]|53300|40P01|25006)/;

/** The way to a database that is sometimes busy, and sometimes away. */
export class RetryingBackend {
  private awaySince: number | undefined;
  private recoveredAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly backend: Backend) {}

  /** Whether leases that have run out may have done so only because of an outage. */
  get recovering(): boolean {
    return this.awaySince !== undefined || performance.now() - this.recoveredAt < RECOVERY_MS;
  }

  /** The backend, with each of its calls repeated through an outage of up to `timeoutMs`. */
  within(timeoutMs: number): Backend {
    return new Proxy(this.backend, {
      get: (_, method: keyof Backend) => (params: never) =>
        retryThroughOutage(timeoutMs, () => this.call(method, params)),
    });
  }

  private async call(method: keyof Backend, params: never): Promise<unknown> {
    const askedAt = performance.now();
    let isAway = false;
    try {
      return await this.backend[method](params);
    } catch (error) {
      isAway = isOutage(error);
      throw error;
    } finally {
      if (isAway) this.awaySince ??= askedAt;
      // Only the reply to a write shows that an outage is over: a locked file, or a standby, can still be read.
      else if (this.awaySince !== undefined && !/^(get|list)/.test(method)) {
        if (performance.now() - this.awaySince > BLIP_MS) this.recoveredAt = performance.now();
        this.awaySince = undefined;
      }
    }
  }
}

/** Repeats a request through an outage of up to `timeoutMs`. */
export async function retryThroughOutage<T>(timeoutMs: number, request: () => T | Promise<T>): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let delay = FIRST_DELAY_MS; ; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
    try {
      return await request();
    } catch (error) {
      if (!isOutage(error) || performance.now() >= deadline) throw error;
      await Bun.sleep(delay);
    }
  }
}

export function isOutage(error: unknown): boolean {
  const code = errorCode(error) ?? "";
  if ([NETWORK_CODES, DRIVER_CODES, SERVER_CODES].some((codes) => codes.test(code))) return true;
  return error instanceof Error && isOutage(error.cause);
}
