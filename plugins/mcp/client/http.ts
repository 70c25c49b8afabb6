import * as mcp from "@modelcontextprotocol/client";
import { USER_AGENT } from "atomic-agent/internal";
import type { HttpConfig } from "../config/entry.ts";
import { ValueResolver } from "../config/values.ts";
import { Account } from "../oauth/account.ts";
import { machineLogin } from "../oauth/machine-login.ts";
import type { ServerHost } from "../server-host.ts";
import { wholeLines } from "./lines.ts";
import { normalizeMessage } from "./normalize.ts";

const END_OF_EVENT = /\n\r?\n/;
const EVENT_DATA = /(?<=^data: ?)\{[^\r\n]*/gm;

/** The transport to use, and the one to fall back to if the server speaks only the older protocol. */
export async function httpTransports(
  name: string,
  config: HttpConfig,
  host: ServerHost,
): Promise<[mcp.Transport, mcp.Transport?]> {
  const resolver = new ValueResolver(host.cwd, host.registerSecret);
  const url = resolver.url(config.url);
  const headers = new Headers(await resolver.values(config.headers));
  const options: mcp.SSEClientTransportOptions = { fetch: serverFetch(url, headers) };
  if (!headers.has("authorization")) {
    const hasUser = config.oauth.grantType === "authorization_code";
    options.authProvider = hasUser
      ? new Account(name, config, host).authProvider()
      : await machineLogin(config.oauth, resolver);
  }
  const older = new mcp.SSEClientTransport(url, options);
  return config.type === "sse" ? [older] : [new HttpTransport(url, options), older];
}

/** The client also sends a login's requests through this, and the user's headers are not for that other host. */
function serverFetch(server: URL, configured: Headers): mcp.FetchLike {
  return async (url, init) => {
    const headers = new Headers({ "user-agent": USER_AGENT });
    const own = new URL(url).origin === server.origin ? configured : [];
    for (const [name, value] of [...own, ...new Headers(init?.headers)]) headers.set(name, value);
    const response = await fetch(url, { ...init, headers, timeout: false });
    const isStream = response.headers.get("content-type")?.startsWith("text/event-stream") ?? false;
    return response.body ? new Response(normalized(response.body, isStream), response) : response;
  };
}

async function* normalized(body: AsyncIterable<Uint8Array>, isStream: boolean): AsyncGenerator<string> {
  for await (const text of wholeLines(body, isStream ? END_OF_EVENT : undefined)) {
    yield isStream ? text.replace(EVENT_DATA, normalizeMessage) : normalizeMessage(text);
  }
}

/** Fails a request whose stream ends unanswered, which the official transport leaves to wait for its timeout. */
class HttpTransport extends mcp.StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<mcp.StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!mcp.isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: mcp.ProtocolErrorCode.InternalError, message: "it disconnected, no response" };
    // After a real answer, the client has forgotten the id and ignores this.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}
