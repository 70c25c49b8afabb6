import type { OpenAI } from "openai/client";
import { Stream } from "openai/core/streaming";
import type { HeaderMap } from "../request/http.ts";
import type { Link } from "../request/link.ts";

/** The decoder looks at its client only for a logger, and without a client it writes to the console. */
const NO_LOGGER = {} as OpenAI;

/** Posts JSON, and has OpenAI's SDK read the answer. It reads any stream of server-sent JSON events. */
export async function postForEvents<Event>(
  link: Link,
  url: string,
  body: object,
  headers?: HeaderMap,
): Promise<AsyncIterable<Event>> {
  return Stream.fromSSEResponse<Event>(await link.post(url, body, headers), new AbortController(), NO_LOGGER);
}
