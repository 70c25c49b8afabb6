import type { ResponseStreamEvent } from "openai/resources/responses/responses";
import { ProviderError } from "../../request/errors.ts";
import type { HeaderMap } from "../../request/http.ts";
import type { WireRequest } from "../wire.ts";
import type { Body } from "./encode.ts";
import { ResponseSocket } from "./socket.ts";

const DEFAULT_CONNECT_MS = 15_000;
/** After a failed handshake, requests to that address use HTTP for this long. */
const HTTP_ONLY_MS = 10 * 60_000;
const NEEDS_NEW_SOCKET = /previous_response_not_found|websocket_connection_limit_reached/;

/** Keeps one socket for each session between its requests. A socket in use is out of the pool. */
export class SocketPool {
  readonly #idle = new Map<string, ResponseSocket>();
  readonly #httpOnlyUntil = new Map<string, number>();

  /** The response's events; undefined if no socket gave a first event, so that HTTP can still be tried. */
  async open(
    request: WireRequest,
    url: string,
    headers: HeaderMap,
    body: Body,
  ): Promise<AsyncIterable<ResponseStreamEvent> | undefined> {
    if (Date.now() < (this.#httpOnlyUntil.get(url) ?? 0)) return undefined;
    const { sessionId } = request.options;
    // A new credential needs a new handshake.
    const key = sessionId && [sessionId, url, request.access.key].join("\n");
    for (const [name, socket] of this.#idle) if (!socket.isUsable && this.#idle.delete(name)) socket.close();
    const kept = key ? this.#idle.get(key) : undefined;
    if (key) this.#idle.delete(key);
    const resumed = kept && (await this.#begin(kept, key, request, body));
    if (resumed) return resumed;

    const limitMs = request.options.websocketConnectTimeoutMs ?? DEFAULT_CONNECT_MS;
    const deadline = AbortSignal.any([request.sender.signal, ...(limitMs > 0 ? [AbortSignal.timeout(limitMs)] : [])]);
    const socket = await ResponseSocket.connect(url, headers, deadline);
    request.sender.signal.throwIfAborted();
    if (!socket) this.#httpOnlyUntil.set(url, Date.now() + HTTP_ONLY_MS);
    return socket && this.#begin(socket, key, request, body);
  }

  close(): void {
    for (const socket of this.#idle.values()) socket.close();
    this.#idle.clear();
  }

  async #begin(
    socket: ResponseSocket,
    key: string | undefined,
    { sender, options }: WireRequest,
    body: Body,
  ): Promise<AsyncIterable<ResponseStreamEvent> | undefined> {
    const events = socket.respond(body, options.transport !== "websocket", sender.signal);
    try {
      const first = await events.next();
      return first.done ? undefined : this.#relay(first.value, events, socket, key);
    } catch (error) {
      if (sender.signal.aborted || (error instanceof ProviderError && !NEEDS_NEW_SOCKET.test(error.body))) throw error;
      return undefined;
    }
  }

  async *#relay(
    first: ResponseStreamEvent,
    rest: AsyncGenerator<ResponseStreamEvent, void>,
    socket: ResponseSocket,
    key: string | undefined,
  ): AsyncGenerator<ResponseStreamEvent> {
    try {
      yield first;
      yield* rest;
    } finally {
      await rest.return();
      if (key && socket.isUsable && !this.#idle.has(key)) this.#idle.set(key, socket);
      else socket.close();
    }
  }
}
