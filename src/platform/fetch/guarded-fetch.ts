// Fetches a URL that a model or a page chose, which must not become a way into the user's own network.

import { abortable, withTimeout } from "../concurrency.ts";
import type { Environment } from "../environment.ts";
import { messageOf, UserError } from "../errors.ts";
import { USER_AGENT } from "../product.ts";
import { readAtMost } from "../read-stream.ts";
import { literalAddress, scopeOfAddress, scopeOfName } from "./address.ts";
import { proxyFor, socksAdvice } from "./proxy.ts";

const ALLOW_PRIVATE = "ATOMIC_ALLOW_PRIVATE_URL_READS";
const MAX_REDIRECTS = 5;
const MIB = 1024 * 1024;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

export interface GuardedFetchOptions {
  signal?: AbortSignal;
  /** For all hops and the body together. */
  timeoutMs?: number;
  /** Counted after decompression. */
  maxBytes?: number;
  accept?: string;
  /** Called before a redirect to another host is followed. It throws to refuse. */
  checkRedirect?(url: URL): Promise<void> | void;
}

export interface Fetched {
  /** Where the last redirect led. */
  url: URL;
  status: number;
  headers: Headers;
  body: Uint8Array;
}

const systemNetwork = {
  env: process.env as Environment,
  resolve: async (name: string) => (await Bun.dns.lookup(name, { backend: "system" })).map(({ address }) => address),
  request: (url: URL, init: BunFetchRequestInit) => fetch(url, init),
};
type Network = typeof systemNetwork;

/** GETs a public http(s) URL. A refusal or a network failure is a UserError; an HTTP error status is a result. */
export async function fetchGuarded(
  address: string | URL,
  { signal, timeoutMs = 30_000, maxBytes = 10 * MIB, accept = "*/*", checkRedirect }: GuardedFetchOptions = {},
  network: Network = systemNetwork,
): Promise<Fetched> {
  let url = parseWebUrl(String(address));
  const limit = withTimeout(signal, timeoutMs);
  const init = { signal: limit, redirect: "manual", headers: { "user-agent": USER_AGENT, accept } } as const;
  const mayBePrivate = /^(1|true|yes)$/i.test(network.env[ALLOW_PRIVATE] ?? "");
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await (mayBePrivate
        ? network.request(url, init)
        : abortable(requestPublic(url, init, network), limit));
      const { status, headers } = response;
      const location = REDIRECT_STATUSES.has(status) ? headers.get("location") : null;
      if (location === null) {
        const body = await readAtMost(response.body, maxBytes);
        if (body) return { url, status, headers, body };
        throw new UserError(`The response is over the limit of ${maxBytes / MIB} MiB. Download it to a file instead.`);
      }
      await response.body?.cancel();
      const next = parseWebUrl(location, url);
      if (next.hostname !== url.hostname) await checkRedirect?.(next);
      url = next;
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof UserError) throw error;
    if (limit.aborted) throw new UserError(`${url.host} did not answer within ${timeoutMs / 1000} s. Try later.`);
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

/** Without a proxy it dials an address that it has checked, so that a name cannot change its answer in between. */
async function requestPublic(
  url: URL,
  init: BunFetchRequestInit,
  { env, resolve, request }: Network,
): Promise<Response> {
  const { host, hostname } = url;
  const requirePublic = (scope: string): void => {
    if (scope === "public") return;
    const remedy = `The user can allow private addresses by starting atomic with ${ALLOW_PRIVATE}=1.`;
    throw new UserError(`${host} is a ${scope} address, and only public ones are fetched. ${remedy}`);
  };
  const literal = literalAddress(url);
  requirePublic(literal ? scopeOfAddress(literal) : scopeOfName(hostname));
  if (literal) return request(url, init);
  const addresses = await resolve(hostname).catch((): string[] => []);
  for (const address of addresses) requirePublic(scopeOfAddress(address));

  // A proxy's rules go by name.
  const proxy = proxyFor(url, env);
  if (proxy && (addresses.length > 0 || env[ALLOW_PRIVATE] === "proxy")) return request(url, { ...init, proxy });
  const advice = proxy
    ? `It may be a private name behind the proxy. The user can leave such names to the proxy by starting atomic with ${ALLOW_PRIVATE}=proxy.`
    : socksAdvice(env);
  let failure: unknown = new UserError(`${hostname} was not found. ${advice ?? "Check the URL and the network."}`);
  const direct = { ...init, headers: { ...init.headers, host }, tls: { serverName: hostname }, proxy: false as const };
  // A broken IPv6 route tends to hang rather than fail, so IPv4 goes first.
  for (const address of addresses.toSorted((a, b) => Number(a.includes(":")) - Number(b.includes(":")))) {
    try {
      return await request(
        Object.assign(new URL(url), { hostname: address.includes(":") ? `[${address}]` : address }),
        direct,
      );
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}
