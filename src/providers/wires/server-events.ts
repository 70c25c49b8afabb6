import { OpenAI } from "openai/client";
import type { HeaderMap } from "../request/http.ts";
import { LONGEST_TIMER_MS } from "../request/idle-limit.ts";
import type { Fetch, Link } from "../request/link.ts";

interface Routed extends RequestInit {
  via?: Fetch;
}

/** It is costly to build and holds nothing of any request: each brings its address, and the link that adds its key. */
const client = new OpenAI({
  apiKey: "unused",
  maxRetries: 0,
  timeout: LONGEST_TIMER_MS,
  logLevel: "off",
  fetch: (url, { via, ...init }: Routed = {}) => via?.(url, init) ?? Promise.reject(new Error("A request has no link")),
});

/** Posts JSON through OpenAI's SDK, which reads any stream of server-sent JSON events. */
export function postForEvents<Event>(
  link: Link,
  url: string,
  body: object,
  headers?: HeaderMap,
): Promise<AsyncIterable<Event>> {
  const fetchOptions = { via: link.fetcher(headers), redirect: "manual" as const };
  return client.post<AsyncIterable<Event>>(url, { body, stream: true, fetchOptions });
}
