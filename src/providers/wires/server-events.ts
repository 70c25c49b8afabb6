import { OpenAI } from "openai/client";
import type { HeaderMap } from "../request/http.ts";
import type { RequestSender } from "../request/sender.ts";
import { callThrough, ROUTED_CLIENT } from "./sdk-route.ts";

const client = new OpenAI(ROUTED_CLIENT);

/** Posts JSON through OpenAI's SDK, which reads any stream of server-sent JSON events. */
export function postForEvents<Event>(
  sender: RequestSender,
  url: string,
  body: object,
  headers: HeaderMap = {},
): Promise<AsyncIterable<Event>> {
  return callThrough(sender, headers, (fetchOptions) =>
    client.post<AsyncIterable<Event>>(url, { body, stream: true, fetchOptions }),
  );
}
