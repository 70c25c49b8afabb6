// A request's way to its provider. Every wire and SDK sends through here, so all share the headers, hooks and checks.

import { USER_AGENT } from "../../platform/product.ts";
import { ProviderError, RequestError } from "./errors.ts";
import type { HeaderMap } from "./http.ts";
import { pacedBody } from "./paced-body.ts";
import type { WireRequest } from "./prepare.ts";

/** Each request leaves a copy of the conversation as garbage, and the engine would let very many of them pile up. */
const COLLECT_AFTER_BYTES = 32 * 1024 ** 2;
let uncollectedBytes = 0;

/** The body to send. An extension that replaces it answers for its shape. */
export async function payloadOf<Body>({ options }: WireRequest, body: Body): Promise<Body> {
  return ((await options.onPayload?.(body)) as Body | undefined) ?? body;
}

/** The wire's own headers, with the provider's and the user's over them. */
export function headersOf(request: WireRequest, own: HeaderMap = {}): HeaderMap {
  const headers: WireRequest["headers"] = { "user-agent": USER_AGENT, ...own, ...request.headers };
  const betas = [own["anthropic-beta"], request.headers["anthropic-beta"]].filter(Boolean);
  if (betas.length > 1) headers["anthropic-beta"] = betas.join(",");
  const final = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  return Object.fromEntries([...final].filter((header): header is [string, string] => typeof header[1] === "string"));
}

/** Sends JSON, and asks for server-sent events. Some servers leave out the blank line that ends the last of them. */
export function post(request: WireRequest, url: string, body: object, own?: HeaderMap): Promise<Response> {
  const headers = { "content-type": "application/json", accept: "text/event-stream", ...own };
  return send(request, url, request.encoded.stringify(body), headers, "\n\n");
}

/** Resolves only to a stream, with `ending` added to it. Any other answer is thrown. */
export async function send(
  request: WireRequest,
  url: string,
  body: Blob,
  own: HeaderMap,
  ending = "",
): Promise<Response> {
  const { http, signal, options, idle } = request;
  const responding = http.fetch(url, { method: "POST", headers: headersOf(request, own), body, signal });
  // While the model thinks, so that nobody waits for it.
  collectOldRequests(body.size);
  const response = await responding;
  const { status, headers } = response;
  await options.onResponse?.({ status, headers: headers.toJSON() });

  const invalid = (problem: string): RequestError =>
    new RequestError({ kind: "invalid" }, `${new URL(url).host} ${problem}`);
  if (status >= 300 && status < 400) {
    const target = URL.parse(headers.get("location") ?? "", url)?.origin;
    const remedy = "If that is right, put it in baseUrl.";
    throw invalid(`redirects to ${target}, and a credential never follows a redirect. ${remedy}`);
  }
  if (!response.ok) throw new ProviderError(await response.text(), status, headers);
  const type = headers.get("content-type") ?? "";
  if (type.startsWith("text/html")) throw invalid("answered with a web page. Check baseUrl, and any network sign-in.");
  if (!type.startsWith("application/json")) {
    return new Response(response.body && pacedBody(response.body, idle.heard, ending), { headers });
  }
  const text = await response.text();
  if (!/^\s*[{[]/.test(text)) return new Response(text + ending, { headers });
  if (/"(error|code)"\s*:/.test(text)) throw new ProviderError(text);
  throw invalid("answered without a stream. Check baseUrl and api, and that the server can stream.");
}

function collectOldRequests(sentBytes: number): void {
  uncollectedBytes += sentBytes;
  if (uncollectedBytes < COLLECT_AFTER_BYTES) return;
  uncollectedBytes = 0;
  Bun.gc(true);
}
