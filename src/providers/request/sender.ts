import { USER_AGENT } from "../../platform/product.ts";
import type { StreamOptions } from "../stream.ts";
import { ProviderError, RequestError } from "./errors.ts";
import type { HeaderMap } from "./http.ts";
import type { KeepAliveClient } from "./keep-alive.ts";
import { pacedBody } from "./paced-body.ts";

type Hooks = Pick<StreamOptions, "onHeaders" | "onPayload" | "onResponse"> & {
  /** Called for any bytes of the stream, since the SDKs do not pass on pings and comments. */
  onData(): void;
};
/** Null removes a header. */
type HeaderEdits = Record<string, string | null>;

/** Each request leaves a copy of the conversation as garbage, and the engine would let very many of them pile up. */
const COLLECT_AFTER_BYTES = 32 * 1024 ** 2;
let uncollectedBytes = 0;

function collectOldRequests(sentBytes: number): void {
  uncollectedBytes += sentBytes;
  if (uncollectedBytes < COLLECT_AFTER_BYTES) return;
  uncollectedBytes = 0;
  Bun.gc(true);
}

/** One request's way to its provider. Every wire and SDK sends through it, so all share its headers, hooks and checks. */
export class RequestSender {
  readonly signal: AbortSignal;
  readonly #http: KeepAliveClient;
  readonly #headers: HeaderEdits;
  readonly #hooks: Hooks;
  #editing: Promise<void> | undefined;

  constructor(http: KeepAliveClient, headers: HeaderEdits, hooks: Hooks, signal: AbortSignal) {
    this.#http = http;
    this.#headers = { ...headers };
    this.#hooks = hooks;
    this.signal = signal;
  }

  /** The body to send. An extension that replaces it answers for its shape. */
  async payload<Body>(body: Body): Promise<Body> {
    await this.#letHookEditHeaders();
    return ((await this.#hooks.onPayload?.(body)) as Body | undefined) ?? body;
  }

  /** The wire's own headers, with the provider's and the user's over them. */
  async headers(own: HeaderMap = {}): Promise<HeaderMap> {
    await this.#letHookEditHeaders();
    const headers: HeaderEdits = { "user-agent": USER_AGENT, ...own, ...this.#headers };
    const betas = [own["anthropic-beta"], this.#headers["anthropic-beta"]].filter(Boolean);
    if (betas.length > 1) headers["anthropic-beta"] = betas.join(",");
    const final = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
    return Object.fromEntries([...final].filter((header): header is [string, string] => typeof header[1] === "string"));
  }

  /** Resolves only to a stream; any other answer is thrown. */
  async send(url: string, headers: HeaderMap, body: string | Uint8Array): Promise<Response> {
    const responding = this.#http.fetch(url, { method: "POST", headers, body, signal: this.signal });
    // While the model thinks, so that nobody waits for it.
    collectOldRequests(body.length);
    const response = await responding;
    await this.#hooks.onResponse?.({ status: response.status, headers: response.headers.toJSON() });
    return requireStream(response, this.#hooks.onData);
  }

  /** Once for a request, however many ways of sending it a wire tries, and before its body is shown. */
  async #letHookEditHeaders(): Promise<void> {
    this.#editing ??= this.#hooks.onHeaders?.(this.#headers);
    await this.#editing;
  }
}

async function requireStream(response: Response, onData: () => void): Promise<Response> {
  const { status, headers, url } = response;
  const invalid = (problem: string): RequestError =>
    new RequestError({ kind: "invalid" }, `${new URL(url).host} ${problem}`);
  if (status >= 300 && status < 400) {
    const target = URL.parse(headers.get("location") ?? "", url)?.origin;
    throw invalid(
      `redirects to ${target}, and a credential never follows a redirect. If that is right, put it in baseUrl.`,
    );
  }
  if (!response.ok) throw new ProviderError(await response.text(), status, headers);
  const type = headers.get("content-type") ?? "";
  if (type.startsWith("text/html")) throw invalid("answered with a web page. Check baseUrl, and any network sign-in.");
  if (!type.startsWith("application/json"))
    return new Response(response.body && pacedBody(response.body, onData), { headers });
  const text = await response.text();
  if (!/^\s*[{[]/.test(text)) return new Response(text, { headers });
  if (/"(error|code)"\s*:/.test(text)) throw new ProviderError(text);
  throw invalid("answered without a stream. Check baseUrl and api, and that the server can stream.");
}
