// Decides where a request may really go, before any connection is made.

import type { Environment } from "../environment.ts";
import { UserError } from "../errors.ts";
import { type AddressScope, isLocalName, literalAddress, scopeOfAddress } from "./address.ts";
import { proxyFor, socksAdvice } from "./proxy.ts";

export const ALLOW_PRIVATE_VARIABLE = "ATOMIC_ALLOW_PRIVATE_URL_READS";

/** One way to send a request: the URL to dial, and what makes the server see the original one. */
export interface Route {
  url: URL;
  init: Pick<BunFetchRequestInit, "proxy" | "tls"> & { headers?: Record<string, string> };
}

export interface NetworkEnvironment {
  env: Environment;
  resolve(hostname: string): Promise<string[]>;
}

/** Routes to try in order. A direct one dials a checked address, so a name cannot change its answer in between. */
export async function publicRoutes(url: URL, { env, resolve }: NetworkEnvironment): Promise<Route[]> {
  const literal = literalAddress(url);
  if (literal !== undefined) {
    requirePublic(url, scopeOfAddress(literal));
    return [{ url, init: {} }];
  }
  if (isLocalName(url.hostname)) requirePublic(url, /localhost\.?$/.test(url.hostname) ? "loopback" : "private");

  const addresses = await resolve(url.hostname).catch((): string[] => []);
  for (const address of addresses) requirePublic(url, scopeOfAddress(address));

  const proxy = proxyFor(url, env);
  if (proxy !== undefined && addresses.length === 0 && env[ALLOW_PRIVATE_VARIABLE] !== "proxy") {
    throw new UserError(
      `${url.hostname} was not found on this machine, so it may be a private address behind the proxy. Check the URL. ` +
        `The user can leave such names to the proxy by starting atomic with ${ALLOW_PRIVATE_VARIABLE}=proxy.`,
    );
  }
  // A proxy's rules go by name.
  if (proxy !== undefined) return [{ url, init: { proxy } }];

  if (addresses.length === 0)
    throw new UserError(`${url.hostname} was not found. ${socksAdvice(env) ?? "Check the URL and the network."}`);
  // A broken IPv6 route tends to hang rather than fail, so IPv4 goes first.
  const ordered = addresses.toSorted((a, b) => Number(a.includes(":")) - Number(b.includes(":")));
  return ordered.map((address) => pinnedRoute(url, address));
}

function pinnedRoute(url: URL, address: string): Route {
  const pinned = new URL(url);
  pinned.hostname = address.includes(":") ? `[${address}]` : address;
  return { url: pinned, init: { headers: { host: url.host }, tls: { serverName: url.hostname }, proxy: false } };
}

function requirePublic(url: URL, scope: AddressScope): void {
  if (scope === "public") return;
  throw new UserError(
    `${url.host} is a ${scope} address, and only public ones are fetched. ` +
      `The user can allow private addresses by starting atomic with ${ALLOW_PRIVATE_VARIABLE}=1.`,
  );
}
