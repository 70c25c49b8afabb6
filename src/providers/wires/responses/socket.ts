import type { ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import { abortable } from "../../../platform/concurrency.ts";
import { ProviderError, RequestError } from "../../request/errors.ts";
import { type HeaderMap, isLoopback } from "../../request/http.ts";
import { continuationOf, type LastExchange } from "./continuation.ts";
import type { Body } from "./encode.ts";

const IDLE_CLOSE_MS = 5 * 60_000;
/** The server cuts a socket after an hour, so an old one is not given a request that could run into that. */
const LIFETIME_MS = 45 * 60_000;

/** On a socket, what would be an HTTP failure is an event with a status. */
type Frame = ResponseStreamEvent & { status?: number; headers?: HeaderMap };

/** One WebSocket to a Responses server, which carries one response at a time. */
export class ResponseSocket {
  readonly #socket: WebSocket;
  readonly #openedAt = Date.now();
  #frames: string[] = [];
  #wake = (): void => {};
  #last: LastExchange | undefined;
  #idleTimer: Timer | undefined;

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.onmessage = ({ data }) => {
      this.#frames.push(String(data));
      this.#wake();
    };
    socket.onopen = socket.onclose = () => this.#wake();
  }

  /** Undefined if the server takes no WebSocket. */
  static async connect(url: string, headers: HeaderMap, signal: AbortSignal): Promise<ResponseSocket | undefined> {
    const { HTTPS_PROXY, https_proxy = HTTPS_PROXY } = process.env;
    const proxy = (!isLoopback(url) && https_proxy) || undefined;
    // The request then goes over HTTP, whose failure names the cause.
    if (proxy && /^socks/i.test(proxy)) return undefined;
    const socket = new ResponseSocket(new WebSocket(url.replace(/^http/, "ws"), { headers, proxy }));
    await socket.#change(signal).catch(() => socket.close());
    return socket.isUsable ? socket : undefined;
  }

  get isUsable(): boolean {
    return this.#socket.readyState === WebSocket.OPEN && Date.now() - this.#openedAt < LIFETIME_MS;
  }

  /** A response that is not read to its end leaves the socket out of step, so that closes it. */
  async *respond(body: Body, sendOnlyNew: boolean, signal: AbortSignal): AsyncGenerator<ResponseStreamEvent, void> {
    clearTimeout(this.#idleTimer);
    const shortened = sendOnlyNew && this.#last ? continuationOf(body, this.#last) : undefined;
    const output: ResponseOutputItem[] = [];
    this.#last = undefined;
    this.#frames = [];
    // A socket always streams, and is not to be asked to.
    this.#socket.send(JSON.stringify({ type: "response.create", ...(shortened ?? body), stream: undefined }));
    try {
      while (!this.#last) {
        const event = await this.#next(signal);
        if (event.type === "error") throw new ProviderError(event, event.status, new Headers(event.headers));
        if (event.type === "response.output_item.done") output.push(event.item);
        if (event.type === "response.completed" || event.type === "response.incomplete") {
          this.#last = { body, responseId: event.response.id, output };
        }
        yield event;
      }
    } finally {
      if (this.#last) this.#idleTimer = setTimeout(() => this.close(), IDLE_CLOSE_MS).unref();
      else this.close();
    }
  }

  close(): void {
    clearTimeout(this.#idleTimer);
    this.#last = undefined;
    this.#socket.close();
  }

  async #next(signal: AbortSignal): Promise<Frame> {
    for (;;) {
      const frame = this.#frames.shift();
      if (frame !== undefined) return JSON.parse(frame);
      if (this.#socket.readyState !== WebSocket.OPEN) {
        throw new RequestError({ kind: "transient" }, "The connection closed before the answer ended. Try again.");
      }
      await this.#change(signal);
    }
  }

  #change(signal: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#wake = resolve;
    return abortable(promise, signal);
  }
}
