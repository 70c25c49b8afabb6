import type { Socket, SocketHandler } from "bun";

/** Room for the largest message with every character escaped. */
const MAX_RECORD_CHARS = 8 * 1024 * 1024;

/** One connection, as JSON records, a line each. */
export class JsonSocket {
  readonly #socket: Socket<JsonSocket>;
  readonly #closed = new AbortController();
  readonly #decoder = new TextDecoder();
  readonly #lines: string[] = [];
  #partial = "";
  #unsent = Buffer.alloc(0);
  #arrival = Promise.withResolvers<void>();

  private constructor(socket: Socket<JsonSocket>) {
    this.#socket = socket;
  }

  /** Bun's socket callbacks, for a listener or a client. */
  static handlers(onOpen: (link: JsonSocket) => void): SocketHandler<JsonSocket> {
    return {
      open(socket) {
        socket.data = new JsonSocket(socket);
        onOpen(socket.data);
      },
      data: ({ data: link }, chunk) => link.#take(chunk),
      drain: ({ data: link }) => link.#flush(),
      close: ({ data: link }) => link.close(),
      error: ({ data: link }) => link.close(),
    };
  }

  static connect(address: string): Promise<JsonSocket> {
    return new Promise((resolve, reject) => {
      Bun.connect({ unix: address, socket: JsonSocket.handlers(resolve) }).catch(reject);
    });
  }

  /** Aborted when either side hangs up or dies. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  send(record: object): void {
    this.#unsent = Buffer.concat([this.#unsent, Buffer.from(`${JSON.stringify(record)}\n`)]);
    this.#flush();
  }

  /** The next record, or undefined once the link has closed. */
  async next(): Promise<unknown> {
    while (this.#lines.length === 0 && !this.closed.aborted) await this.#arrival.promise;
    const line = this.#lines.shift();
    return line === undefined ? undefined : JSON.parse(line);
  }

  close(): void {
    if (this.closed.aborted) return;
    this.#closed.abort();
    this.#socket.end();
    this.#arrival.resolve();
  }

  #take(chunk: Uint8Array): void {
    const [first = "", ...others] = this.#decoder.decode(chunk, { stream: true }).split("\n");
    const lines = [this.#partial + first, ...others];
    this.#partial = lines.pop() ?? "";
    for (const line of lines) this.#lines.push(line);
    if (this.#partial.length > MAX_RECORD_CHARS) this.close();
    this.#arrival.resolve();
    this.#arrival = Promise.withResolvers();
  }

  #flush(): void {
    if (this.closed.aborted || this.#unsent.length === 0) return;
    this.#unsent = this.#unsent.subarray(Math.max(0, this.#socket.write(this.#unsent)));
  }
}
