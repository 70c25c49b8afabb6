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
  readonly #backend: Backend;
  #awaySince: number | undefined;
  #recoveredAt = Number.NEGATIVE_INFINITY;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  /** Whether leases that have run out may have done so only because of an outage. */
  get recovering(): boolean {
    return this.#awaySince !== undefined || performance.now() - this.#recoveredAt < RECOVERY_MS;
  }

  read<T>(timeoutMs: number, request: (backend: Backend) => Promise<T>): Promise<T> {
    return retryThroughOutage(timeoutMs, async () => {
      const askedAt = performance.now();
      try {
        return await request(this.#backend);
      } catch (error) {
        if (isOutage(error)) this.#awaySince ??= askedAt;
        throw error;
      }
    });
  }

  /** Only a write shows that an outage is over: a locked file, or a standby, can still be read. */
  async write<T>(timeoutMs: number, request: (backend: Backend) => Promise<T>): Promise<T> {
    const answer = await this.read(timeoutMs, request);
    const now = performance.now();
    if (now - (this.#awaySince ?? now) > BLIP_MS) this.#recoveredAt = now;
    this.#awaySince = undefined;
    return answer;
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
