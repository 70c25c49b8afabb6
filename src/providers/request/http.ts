import { errorCode } from "../../platform/errors.ts";
import { USER_AGENT } from "../../platform/product.ts";

/** A reset that comes later than this is the server giving up on the request. */
const STALE_CONNECTION_MS = 2_000;

export type HeaderMap = Record<string, string>;
type Init = RequestInit & { headers?: HeaderMap };

export function isLoopback(url: string | URL): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/**
 * A fetch that may carry a credential. A redirect is returned and never followed, and this machine's own servers
 * are reached directly whatever proxy is set. Bun applies the proxy variables and extra CAs to everything else.
 */
export function fetchWithCredential(url: string | URL, init: Init = {}): Promise<Response> {
  return fetch(url, {
    ...init,
    headers: { "user-agent": USER_AGENT, ...init.headers },
    redirect: "manual",
    // Callers set their own limits, and a local model can take longer than Bun's to read a prompt.
    timeout: false,
    ...(isLoopback(url) && { proxy: false }),
  });
}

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

export function joinUrl(baseUrl: string, path: string): string {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + path;
  return url.href;
}

/** Addresses are written both with and without their `/v1`. */
export function withoutVersion(baseUrl: string): string {
  return baseUrl.replace(/(\/v1)?\/*$/, "");
}
