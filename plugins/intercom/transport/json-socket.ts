import type { Socket, SocketHandler } from "bun";

/** Room for the largest message with every character escaped. */
const MAX_RECORD_CHARS = 8 * 1024 * 1024;

/** One connection, as JSON records, a line each. */
export class JsonSocket {
  private readonly closing = new AbortController();
  /** Aborted when either side hangs up or dies. */
  readonly closed: AbortSignal = this.closing.signal;
  private readonly decoder = new TextDecoder();
  private received = "";
  private unsent = Buffer.alloc(0);
  private arrival = Promise.withResolvers<void>();

  private constructor(private readonly socket: Socket<JsonSocket>) {}

  /** Bun's socket callbacks, for a listener or a client. */
  static handlers(onOpen: (link: JsonSocket) => void): SocketHandler<JsonSocket> {
    return {
      open(socket) {
        socket.data = new JsonSocket(socket);
        onOpen(socket.data);
      },
      data: ({ data: link }, chunk) => link.take(chunk),
      drain: ({ data: link }) => link.flush(),
      close: ({ data: link }) => link.close(),
      error: ({ data: link }) => link.close(),
    };
  }

  send(record: object): void {
    this.unsent = Buffer.concat([this.unsent, Buffer.from(`${JSON.stringify(record)}\n`)]);
    this.flush();
  }

  /** The next record. It throws if the link closes first. */
  async next(): Promise<unknown> {
    while (!this.received.includes("\n")) {
      this.closed.throwIfAborted();
      this.arrival = Promise.withResolvers();
      await this.arrival.promise;
    }
    const line = this.received.slice(0, this.received.indexOf("\n") + 1);
    this.received = this.received.slice(line.length);
    return JSON.parse(line);
  }

  close(): void {
    if (this.closed.aborted) return;
    this.closing.abort();
    this.socket.end();
    this.arrival.resolve();
  }

  private take(chunk: Uint8Array): void {
    this.received += this.decoder.decode(chunk, { stream: true });
    if (this.received.length > MAX_RECORD_CHARS) this.close();
    this.arrival.resolve();
  }

  private flush(): void {
    if (this.closed.aborted || this.unsent.length === 0) return;
    this.unsent = this.unsent.subarray(Math.max(0, this.socket.write(this.unsent)));
  }
}
