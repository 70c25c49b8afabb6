// A strict stand-in for a vendor's API: it rejects what the vendor's documentation says is rejected.

import type { ServerWebSocket } from "bun";
import * as z from "zod";

export const KEY = "sk-test-0123456789abcdef";
/** What every answer reports, in our terms. */
export const USAGE = { input: 60, cacheRead: 40, output: 20 };

export interface Reply {
  thinking?: string;
  text?: string;
  /** `json` is sent as it is. */
  calls?: { name: string; json: string }[];
  ending?: "length" | "refusal";
  /** Stop before the last events: close the stream, keep it open with pings, or report an overload. */
  fault?: "cut" | "pings" | "overloaded";
  error?: "overflow" | "rateLimit";
}

/** What a request said, whatever its format. */
export class Seen {
  system = "";
  texts: string[] = [];
  thinking: string[] = [];
  calls: string[] = [];
  results: string[] = [];
  images = 0;
}

export interface Incoming {
  url: URL;
  headers: Headers;
  raw: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests look into bodies of every format
  body: any;
}

export type Frame = object | string | Uint8Array;

export interface Dialect {
  isAuthorized(request: Incoming): boolean;
  /** Throws what the vendor would reject. */
  read(request: Incoming): Seen;
  /** The events that carry content, and those that end the answer. */
  answer(reply: Reply, nextId: () => string): { content: Frame[]; ending: Frame[] };
  ping: Frame;
  overloaded: Frame;
  overflow: object;
  rateLimit: object;
  contentType?: string;
}

export function must(condition: unknown, rule: string): asserts condition {
  if (!condition) throw new Error(rule);
}

export function sign(vendor: string, text: string): string {
  return Buffer.from(`${vendor}:${Bun.hash(text)}`).toString("base64");
}

/** Splits between code points, as servers do. */
export function pieces(text = ""): string[] {
  return text.match(/.{1,7}/gsu) ?? [];
}

export function isBearer({ headers }: Incoming): boolean {
  return headers.get("authorization") === `Bearer ${KEY}`;
}

/** What OpenAI and Anthropic ask of the root of a tool's schema. */
export const toolSchema = z
  .looseObject({ type: z.literal("object"), properties: z.object({}) })
  .refine((schema) => !(schema.anyOf || schema.oneOf || schema.allOf), "no anyOf, oneOf or allOf at the top level");

/** Holds a conversation to the rule that each call has its one result before anything else is said. */
export class Pairing {
  readonly #open = new Set<string>();
  readonly #used = new Set<string>();

  call(id: string): void {
    must(!this.#used.has(id), `tool id ${id} is used twice`);
    this.#used.add(id);
    this.#open.add(id);
  }

  result(id: string): void {
    must(this.#open.delete(id), `result ${id} answers no open call`);
  }

  settled(): void {
    must(this.#open.size === 0, `calls without a result: ${[...this.#open]}`);
  }
}

interface SocketState {
  url: URL;
  headers: Headers;
  last?: { id: string; items: object[] };
}

export class FakeVendor {
  readonly requests: (Incoming & { seen?: Seen; transport: "http" | "socket" })[] = [];
  readonly rejections: string[] = [];
  readonly sockets: ServerWebSocket<SocketState>[] = [];
  replies: Reply[] = [];
  acceptsSockets = true;
  /** How many streams the client has hung up on. */
  hangUps = 0;
  #ids = 0;
  readonly #dialect: Dialect;
  readonly #server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: async (request, server) => {
      const head = { url: new URL(request.url), headers: new Headers(request.headers) };
      if (request.method === "POST") return this.#answerHttp(head, await request.text(), request.signal);
      return this.acceptsSockets && server.upgrade(request, { data: head })
        ? undefined
        : new Response("", { status: 426 });
    },
    websocket: {
      data: {} as SocketState,
      open: (socket) => void this.sockets.push(socket),
      message: (socket, raw) => this.#answerSocket(socket, String(raw)),
      close: () => void this.hangUps++,
    },
  });

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
  }

  get url(): string {
    return this.#server.url.origin;
  }

  get last() {
    return this.requests.at(-1)!;
  }

  stop(): void {
    void this.#server.stop(true);
  }

  #decide(request: Incoming, transport: "http" | "socket", whole = request): Reply | { status: number; body: object } {
    const record: FakeVendor["last"] = { ...request, transport };
    this.requests.push(record);
    if (!this.#dialect.isAuthorized(request)) {
      const sent = [...request.headers].filter(([name]) => /key|authorization/.test(name));
      return { status: 401, body: { error: { message: `Incorrect key: ${sent.map(([, value]) => value)}` } } };
    }
    try {
      must(!/\\ud[89a-f]/i.test(request.raw), "the body holds a lone surrogate");
      record.seen = this.#dialect.read(whole);
    } catch (error) {
      this.rejections.push(String(error));
      return { status: 400, body: { error: { message: String(error) } } };
    }
    const reply = this.replies.shift() ?? { text: "done" };
    return reply.error ? { status: reply.error === "overflow" ? 400 : 429, body: this.#dialect[reply.error] } : reply;
  }

  #frames(reply: Reply): Frame[] {
    const { content, ending } = this.#dialect.answer(reply, () => String(++this.#ids).padStart(5, "0"));
    if (!reply.fault) return [...content, ...ending];
    return reply.fault === "overloaded" ? [...content, this.#dialect.overloaded] : content;
  }

  #answerHttp(head: SocketState, raw: string, signal: AbortSignal): Response {
    const reply = this.#decide({ ...head, raw, body: JSON.parse(raw) }, "http");
    if ("status" in reply)
      return Response.json(reply.body, {
        status: reply.status,
        headers: reply.status === 429 ? { "retry-after": "7" } : {},
      });
    const [frames, ping] = [this.#frames(reply).map(encodeFrame), encodeFrame(this.#dialect.ping)];
    signal.addEventListener("abort", () => this.hangUps++);
    async function* body() {
      yield* frames;
      while (reply.fault === "pings" && !signal.aborted) {
        yield ping;
        await Bun.sleep(10);
      }
    }
    return new Response(body, { headers: { "content-type": this.#dialect.contentType ?? "text/event-stream" } });
  }

  /** Only the Responses API has sockets. */
  #answerSocket(socket: ServerWebSocket<SocketState>, raw: string): void {
    const { url, headers, last } = socket.data;
    const send = (frame: Frame) => socket.send(JSON.stringify(frame));
    const body = JSON.parse(raw);
    const { type, previous_response_id: previous, ...rest } = body;
    if (type !== "response.create" || (previous && previous !== last?.id)) {
      send({ type: "error", status: 400, error: { code: "previous_response_not_found", message: "Not found" } });
      return;
    }
    if ("stream" in body) this.rejections.push("stream is implicit on a socket");
    const input = [...(previous ? last!.items : []), ...body.input];
    const reply = this.#decide({ url, headers, raw, body }, "socket", {
      url,
      headers,
      raw,
      body: { ...rest, stream: true, input },
    });
    if ("status" in reply) {
      send({ type: "error", status: reply.status, headers: { "retry-after": "7" }, ...reply.body });
      return;
    }
    const frames = this.#frames(reply);
    const { response } = frames.at(-1) as { response?: { id: string; output: object[] } };
    if (response?.output) socket.data.last = { id: response.id, items: [...input, ...response.output] };
    for (const frame of reply.fault === "pings" ? [...frames, this.#dialect.ping] : frames) send(frame);
    if (reply.fault === "cut") socket.close();
  }
}

function encodeFrame(frame: Frame): string | Uint8Array {
  if (typeof frame === "string" || frame instanceof Uint8Array) return frame;
  return `${"type" in frame ? `event: ${frame.type}\n` : ""}data: ${JSON.stringify(frame)}\n\n`;
}
