import { on } from "node:events";
import type { ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import { abortable, withTimeout } from "../../../platform/concurrency.ts";
import { ProviderError, RequestError } from "../../request/errors.ts";
import { type HeaderMap, isLoopback } from "../../request/http.ts";
import type { WireRequest } from "../wire.ts";
import { continuationOf, type LastExchange } from "./continuation.ts";
import type { Body } from "./encode.ts";

const DEFAULT_CONNECT_MS = 15_000;
/** After a failed handshake, requests to that address use HTTP for this long. */
const HTTP_ONLY_MS = 10 * 60_000;
const IDLE_CLOSE_MS = 5 * 60_000;
/** The server cuts a socket after an hour, so an old one is not given a request that could run into that. */
const LIFETIME_MS = 45 * 60_000;
const NEEDS_NEW_SOCKET = /previous_response_not_found|websocket_connection_limit_reached/;

/** On a socket, what would be an HTTP failure is an event with a status. */
type Frame = ResponseStreamEvent & { status?: number; headers?: HeaderMap };

/** A WebSocket carries one response at a time. */
interface Connection {
  socket: WebSocket;
  openedAt: number;
  /** Unset while a response is under way. */
  last?: LastExchange;
  idleTimer?: Timer;
}

/** Keeps one socket for each session between its requests. A socket in use is out of the pool. */
export class SocketPool {
  readonly #idle = new Map<string, Connection>();
  readonly #httpOnlyUntil = new Map<string, number>();

  /** Tries the session's socket, and then a new one. Returns false if neither gave a first event. */
  async *respond(request: WireRequest, url: string, headers: HeaderMap, body: Body): AsyncGenerator<Frame, boolean> {
    const { options, access, signal } = request;
    // A new credential needs a new handshake.
    const key = [options.sessionId, url, access.key].join("\n");
    for (const isKept of [true, false]) {
      const connection = isKept ? this.#take(key) : await this.#connect(request, url, headers);
      if (!connection) continue;
      let hasBegun = false;
      try {
        for await (const event of exchange(connection, request, body)) {
          hasBegun = true;
          yield event;
        }
        return true;
      } catch (error) {
        const isRefusal = error instanceof ProviderError && !NEEDS_NEW_SOCKET.test(error.body);
        if (hasBegun || isRefusal || signal.aborted) throw error;
      } finally {
        // A response that was not read to its end leaves the socket out of step.
        if (connection.last && options.sessionId && !this.#idle.has(key)) this.#keep(key, connection);
        else connection.socket.close();
      }
    }
    return false;
  }

  close(): void {
    for (const key of this.#idle.keys()) this.#take(key)?.socket.close();
  }

  #keep(key: string, connection: Connection): void {
    connection.idleTimer = setTimeout(() => this.#take(key)?.socket.close(), IDLE_CLOSE_MS).unref();
    this.#idle.set(key, connection);
  }

  #take(key: string): Connection | undefined {
    const connection = this.#idle.get(key);
    this.#idle.delete(key);
    clearTimeout(connection?.idleTimer);
    if (connection && Date.now() - connection.openedAt > LIFETIME_MS) connection.socket.close();
    return connection?.socket.readyState === WebSocket.OPEN ? connection : undefined;
  }

  /** Undefined if the server takes no WebSocket. */
  async #connect({ options, signal }: WireRequest, url: string, headers: HeaderMap): Promise<Connection | undefined> {
    const { HTTPS_PROXY, https_proxy = HTTPS_PROXY } = process.env;
    const proxy = (!isLoopback(url) && https_proxy) || undefined;
    // With a SOCKS proxy the request goes over HTTP, whose failure names the cause.
    if (/^socks/i.test(proxy ?? "") || Date.now() < (this.#httpOnlyUntil.get(url) ?? 0)) return undefined;
    const socket = new WebSocket(url.replace(/^http/, "ws"), { headers, proxy });
    const handshake = new Promise((settle) => Object.assign(socket, { onopen: settle, onclose: settle }));
    const limitMs = options.websocketConnectTimeoutMs ?? DEFAULT_CONNECT_MS;
    await abortable(handshake, limitMs > 0 ? withTimeout(signal, limitMs) : signal).catch(() => socket.close());
    signal.throwIfAborted();
    if (socket.readyState === WebSocket.OPEN) return { socket, openedAt: Date.now() };
    this.#httpOnlyUntil.set(url, Date.now() + HTTP_ONLY_MS);
    return undefined;
  }
}

async function* exchange(connection: Connection, { options, signal }: WireRequest, body: Body): AsyncGenerator<Frame> {
  const { socket, last } = connection;
  const shortened = last && options.transport !== "websocket" ? continuationOf(body, last) : undefined;
  const output: ResponseOutputItem[] = [];
  connection.last = undefined;
  // A socket always streams, and is not to be asked to.
  socket.send(JSON.stringify({ type: "response.create", ...(shortened ?? body), stream: undefined }));
  for await (const [{ data }] of on(socket, "message", { signal, close: ["close"] })) {
    const event: Frame = JSON.parse(data);
    if (event.type === "error") throw new ProviderError(event, event.status, new Headers(event.headers));
    if (event.type === "response.output_item.done") output.push(event.item);
    if (event.type === "response.completed" || event.type === "response.incomplete") {
      connection.last = { body, responseId: event.response.id, output };
    }
    yield event;
    if (connection.last) return;
  }
  throw new RequestError({ kind: "transient" }, "The connection closed before the answer ended. Try again.");
}
