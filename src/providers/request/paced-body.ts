/** A short answer, and the start of a long one, are read as fast as they come. */
const UNPACED_READS = 20;
/** About one frame: nobody can see more updates than this. */
const READ_INTERVAL_MS = 25;
/** A read this large is no trickle, and waiting after it would only slow the stream down. */
const BULK_BYTES = 32 * 1024;
/** How long a server gets to end its response after its last event. */
const CLOSING_MS = 1_000;

/**
 * Reads a long stream at intervals. Waking up for each token costs more CPU than handling it does, and whatever
 * arrives in between comes as one chunk.
 */
export function pacedBody(
  body: ReadableStream<Uint8Array>,
  onData: () => void,
  ending: string,
): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  let reads = 0;
  let nextReadAt = 0;
  const source: Bun.UnderlyingSource<Uint8Array> = {
    async pull(controller) {
      const waitMs = nextReadAt - performance.now();
      if (waitMs > 0) await Bun.sleep(waitMs);
      const { done, value } = await reader.read();
      onData();
      if (++reads >= UNPACED_READS && value && value.length < BULK_BYTES)
        nextReadAt = performance.now() + READ_INTERVAL_MS;
      controller.enqueue(done ? Buffer.from(ending) : value);
      if (done) controller.close();
    },
    // A reader stops at the last event, just before the response ends. Cancelling then would drop the connection,
    // and cost the next request a TLS handshake.
    cancel() {
      const hangUp = (): Promise<void> => reader.cancel().catch(() => {});
      const timer = setTimeout(hangUp, CLOSING_MS).unref();
      void reader
        .read()
        .then(hangUp, hangUp)
        .finally(() => clearTimeout(timer));
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
