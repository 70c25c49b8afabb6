import { Stream } from "openai/core/streaming";
import type { HeaderMap } from "../request/http.ts";
import type { Link } from "../request/link.ts";

/** Posts JSON, and reads the answer as server-sent JSON events. */
export async function postForEvents<Event>(
  link: Link,
  url: string,
  body: object,
  headers?: HeaderMap,
): Promise<AsyncIterable<Event>> {
  const response = await link.fetcher(headers)(url, { body: JSON.stringify(await link.payload(body)) });
  return Stream.fromSSEResponse<Event>(response, new AbortController());
}
