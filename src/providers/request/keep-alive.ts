import { errorCode } from "../../platform/errors.ts";
import { fetchWithCredential, type Init } from "./http.ts";

/** A reset that comes later than this is the server giving up on the request. */
const STALE_CONNECTION_MS = 2_000;

/**
 * Servers close a kept connection without notice, as llama.cpp's does after a stream. A request that meets that has
 * not been read, so it moves to a new connection. Any other fault is left to the agent, which alone retries.
 */
export class KeepAliveClient {
  /** The origins whose last request was answered, so that a connection to them may have been kept. */
  readonly #kept = new Set<string>();

  async fetch(url: string, init: Init): Promise<Response> {
    const { origin } = new URL(url);
    const mayBeStale = this.#kept.has(origin);
    const sentAt = performance.now();
    const response = await fetchWithCredential(url, init).catch((error: unknown) => {
      this.#kept.delete(origin);
      const wasClosed = errorCode(error) === "ECONNRESET" && performance.now() - sentAt < STALE_CONNECTION_MS;
      if (!mayBeStale || !wasClosed) throw error;
      return fetchWithCredential(url, { ...init, keepalive: false });
    });
    this.#kept.add(origin);
    return response;
  }
}
