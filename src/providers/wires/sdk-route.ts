// A vendor's SDK client is costly to build, so one serves every request, and each request brings its own sender.

import type { HeaderMap } from "../request/http.ts";
import type { RequestSender } from "../request/sender.ts";

interface Route {
  /** The SDKs pass their `fetchOptions` on to their fetch, whatever these hold. */
  via?: (url: string, body: string) => Promise<Response>;
  redirect?: RequestInit["redirect"];
}

export const EVENT_STREAM_HEADERS = { "content-type": "application/json", accept: "text/event-stream" };

/** The sender adds the real key, and the idle timeout and the agent see to timeouts and retries. */
export const ROUTED_CLIENT = {
  apiKey: "unused",
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: "off",
  fetch(url: string | URL | Request, { via, body }: RequestInit & Route = {}): Promise<Response> {
    return via?.(String(url), String(body)) ?? Promise.reject(new Error("A request has no sender"));
  },
} as const;

/**
 * Runs one call of such a client. The SDK's own headers are dropped: it fills them from variables such as
 * ANTHROPIC_AUTH_TOKEN, which belong to one provider, and a wire serves many.
 */
export async function callThrough<T>(
  sender: RequestSender,
  own: HeaderMap,
  call: (fetchOptions: Route) => Promise<T>,
): Promise<T> {
  const headers = await sender.headers({ ...EVENT_STREAM_HEADERS, ...own });
  let sending: Promise<Response> | undefined;
  const via: Route["via"] = (url, body) => {
    sending = sender.send(url, headers, body);
    return sending;
  };
  try {
    return await call({ via });
  } catch (error) {
    // An SDK wraps or replaces the error of its fetch, which is the one that says what happened.
    await sending;
    throw error;
  }
}
