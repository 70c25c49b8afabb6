// Fetches a URL that a model or a page chose, which must not become a way into the user's own network.

import { abortable } from "../concurrency.ts";
import { messageOf, UserError } from "../errors.ts";
import { USER_AGENT } from "../product.ts";
import { readAtMost } from "../read-stream.ts";
import { ALLOW_PRIVATE_VARIABLE, type NetworkEnvironment, publicRoutes, type Route } from "./routes.ts";

const MAX_REDIRECTS = 5;
const MIB = 1024 * 1024;
const DEFAULT_MAX_BYTES = 10 * MIB;
const DEFAULT_TIMEOUT_MS = 30_000;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

export interface GuardedFetchOptions {
  signal?: AbortSignal;
  /** For all hops and the body together. */
  timeoutMs?: number;
  /** Counted after decompression. */
  maxBytes?: number;
  accept?: string;
}

export interface Fetched {
  /** Where the last redirect led. */
  url: URL;
  status: number;
  headers: Headers;
  body: Uint8Array;
}

export interface Network extends NetworkEnvironment {
  request(url: URL, init: BunFetchRequestInit): Promise<Response>;
}

const systemNetwork: Network = {
  env: process.env,
  resolve: async (hostname) => (await Bun.dns.lookup(hostname, { backend: "system" })).map(({ address }) => address),
  request: (url, init) => fetch(url, init),
};

/** GETs a public http(s) URL. A refusal or a network failure is a UserError; an HTTP error status is a result. */
export async function fetchGuarded(
  address: string | URL,
  { signal, timeoutMs = DEFAULT_TIMEOUT_MS, maxBytes = DEFAULT_MAX_BYTES, accept = "*/*" }: GuardedFetchOptions = {},
  network: Network = systemNetwork,
): Promise<Fetched> {
  let url = parseWebUrl(String(address));
  const deadline = AbortSignal.timeout(timeoutMs);
  const request = { signal: signal ? AbortSignal.any([signal, deadline]) : deadline, accept };
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await send(await routesTo(url, request.signal, network), request, network);
      const { status, headers } = response;
      const location = REDIRECT_STATUSES.has(status) ? headers.get("location") : null;
      if (location === null) return { url, status, headers, body: await readBody(response, maxBytes) };
      await response.body?.cancel();
      url = parseWebUrl(location, url);
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof UserError) throw error;
    if (deadline.aborted) throw new UserError(`${url.host} did not answer within ${timeoutMs / 1000} s. Try later.`);
    throw new UserError(`${url.host} could not be fetched: ${messageOf(error)}`);
  }
  throw new UserError(`${address} redirects more than ${MAX_REDIRECTS} times. Look for the page's final address.`);
}

function parseWebUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const subject = base ? `${base.host} redirects to ${text}, which` : text;
  throw new UserError(`${subject} is not an http:// or https:// URL. Only those are fetched.`);
}

async function routesTo(url: URL, signal: AbortSignal, network: Network): Promise<Route[]> {
  if (/^(1|true|yes)$/i.test(network.env[ALLOW_PRIVATE_VARIABLE] ?? "")) return [{ url, init: {} }];
  return abortable(publicRoutes(url, network), signal);
}

async function send(
  routes: Route[],
  { signal, accept }: { signal: AbortSignal; accept: string },
  network: Network,
): Promise<Response> {
  let failure: unknown;
  for (const { url, init } of routes) {
    const headers = { "user-agent": USER_AGENT, accept, ...init.headers };
    try {
      return await network.request(url, { ...init, headers, signal, redirect: "manual" });
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

async function readBody({ body }: Response, maxBytes: number): Promise<Uint8Array> {
  const bytes = await readAtMost(body, maxBytes);
  if (bytes) return bytes;
  throw new UserError(`The response is over the limit of ${maxBytes / MIB} MiB. Download it to a file instead.`);
}
