import type { OpenAI } from "openai/client";
import { Stream } from "openai/core/streaming";
import type { HeaderMap } from "../request/http.ts";
import type { RequestSender } from "../request/sender.ts";
import { EVENT_STREAM_HEADERS } from "./sdk-route.ts";

/** The reader wants only a logger of its client, and without any client it would print to the console. */
const SILENT_CLIENT = { logLevel: "off" } as OpenAI;

/** Posts JSON, and reads the answer with the part of OpenAI's SDK that takes any stream of server-sent JSON events. */
export async function postForEvents<Event>(
  sender: RequestSender,
  url: string,
  body: object,
  own: HeaderMap = {},
): Promise<AsyncIterable<Event>> {
  const response = await sender.send(
    url,
    await sender.headers({ ...EVENT_STREAM_HEADERS, ...own }),
    JSON.stringify(body),
  );
  return Stream.fromSSEResponse(response, new AbortController(), SILENT_CLIENT);
}
