import { resolve } from "node:path";
import {
  type FetchLike,
  isJSONRPCRequest,
  ProtocolErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { USER_AGENT } from "atomic-agent/internal";
import type { HttpConfig, StdioConfig } from "../config/entry.ts";
import type { ServerDefinition } from "../config/load.ts";
import { ValueResolver } from "../config/values.ts";
import { authProviderFor } from "../oauth/auth-provider.ts";
import type { ServerHost } from "../server-host.ts";
import { serverEnvironment } from "./environment.ts";
import { normalizeBody } from "./normalize.ts";
import { bounded, paced } from "./paced.ts";
import { StdioTransport } from "./stdio.ts";

/** What a server of the older SSE protocol answers to a POST at its address. */
const NOT_STREAMABLE = new Set([400, 404, 405]);
const END_OF_EVENT = /\n\r?\n/;

export interface Transports {
  first: Transport;
  /** Another way in, if the first one's failure suggests that there is one. */
  fallback?(failure: unknown): Transport | undefined;
}

export async function transportsFor({ name, config }: ServerDefinition, host: ServerHost): Promise<Transports> {
  if (config.type === "stdio") return { first: await stdioTransport(config, host) };
  return httpTransports(name, config, new ValueResolver(host.cwd, host.registerSecret), host);
}

async function stdioTransport(
  config: StdioConfig,
  { cwd, registerSecret, maskSecrets }: ServerHost,
): Promise<Transport> {
  const resolver = new ValueResolver(cwd, registerSecret);
  const env = await resolver.values(config.env);
  const command = [config.command, ...config.args].map((word) => resolver.word(word, env));
  return new StdioTransport({
    command,
    env: serverEnvironment(command, env),
    maskSecrets,
    cwd: resolve(cwd, resolver.word(config.cwd ?? ".", env)),
  });
}

async function httpTransports(
  name: string,
  config: HttpConfig,
  resolver: ValueResolver,
  host: ServerHost,
): Promise<Transports> {
  const url = resolver.url(config.url);
  const headers = new Headers(await resolver.values(config.headers));
  const authProvider = headers.has("authorization")
    ? undefined
    : await authProviderFor({ name, url, oauth: config.oauth, resolver, host });
  const options = { authProvider, fetch: serverFetch(url, headers) };
  if (config.type === "sse") return { first: new SSEClientTransport(url, options) };
  return {
    first: new HttpTransport(url, options),
    fallback: (failure) =>
      failure instanceof SdkHttpError && NOT_STREAMABLE.has(failure.status)
        ? new SSEClientTransport(url, options)
        : undefined,
  };
}

/** The client also sends a login's requests through this, and the user's headers are not for that other host. */
function serverFetch(server: URL, configured: Headers): FetchLike {
  return async (url, init) => {
    const headers = new Headers({ "user-agent": USER_AGENT });
    const own = new URL(url).origin === server.origin ? configured : [];
    for (const [name, value] of [...own, ...new Headers(init?.headers)]) headers.set(name, value);
    const response = await fetch(url, { ...init, headers, timeout: false });
    if (!response.body) return response;
    const isStream = response.headers.get("content-type")?.startsWith("text/event-stream") ?? false;
    const body = isStream ? paced(bounded(response.body, END_OF_EVENT)) : bounded(response.body);
    return new Response(normalizeBody(body, isStream), response);
  };
}

/** Fails a request whose stream ends unanswered, which the official transport leaves to wait for its timeout. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: ProtocolErrorCode.InternalError, message: "it disconnected, no response" };
    // After a real answer, the client has forgotten the id and ignores this.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}
