import { UserError } from "atomic-agent/plugin";

const MAX_MESSAGE_MIB = 32;
const LINES_PER_MS = 10;
const BYTES_PER_MS = 64 * 1024;
const NEWLINE = 0x0a;

/** A server's output, no faster than leaves time for the session, so that a flood backs up in the server. */
export async function* paced(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let owedMs = 0;
  for await (const chunk of source) {
    yield chunk;
    const lines = chunk.reduce((count, byte) => count + Number(byte === NEWLINE), 0);
    owedMs += lines / LINES_PER_MS + chunk.length / BYTES_PER_MS;
    if (owedMs < 1) continue;
    await new Promise((resume) => setTimeout(resume, owedMs).unref());
    owedMs = 0;
  }
}

/** Fails on a message that will not end. Without `separator`, the whole output is one message. */
export async function* bounded(source: AsyncIterable<Uint8Array>, separator?: RegExp): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of source) {
    const text = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1");
    size = separator?.test(text) ? 0 : size + chunk.length;
    if (size > MAX_MESSAGE_MIB * 1024 * 1024) throw new UserError(`it sent a message of over ${MAX_MESSAGE_MIB} MiB`);
    yield chunk;
  }
}
