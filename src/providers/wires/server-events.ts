import { type ServerSentEvent, Stream } from "@anthropic-ai/sdk/core/streaming";
import { tryOr } from "../../platform/errors.ts";
import { ProviderError } from "../request/errors.ts";
import type { HeaderMap } from "../request/http.ts";
import { payloadOf, post } from "../request/send.ts";
import type { WireRequest } from "./wire.ts";

/** Posts a body, after any hook has had it, and reads the answer. */
export async function postForEvents<Event>(
  request: WireRequest,
  url: string,
  body: object,
  own?: HeaderMap,
): Promise<AsyncIterable<Event>> {
  return readEvents(await post(request, url, await payloadOf(request, body), own));
}

/** Anthropic's SDK splits any stream of server-sent events, and at a third of the cost of OpenAI's. */
export function readEvents<Event>(response: Response): AsyncGenerator<Event> {
  return parseEvents(Stream.rawEvents(response));
}

export async function* parseEvents<Event>(events: AsyncIterable<ServerSentEvent>): AsyncGenerator<Event> {
  for await (const { event, data } of events) {
    if (data.startsWith("[DONE]")) return;
    if (event === "error") throw new ProviderError(data);
    // Gateways keep a stream alive with events of their own, which are empty or hold a word.
    if (event === "ping" || !/^\s*[{[]/.test(data)) continue;
    const parsed = tryOr(() => JSON.parse(data));
    if (!parsed) throw new Error("The server sent a malformed event");
    if (parsed.error) throw new ProviderError(parsed.error);
    yield parsed;
  }
}
