import { UserError } from "atomic-agent/plugin";

const MAX_MESSAGE_MIB = 32;
const LINES_PER_MS = 10;
const BYTES_PER_MS = 64 * 1024;

/**
 * A server's output in whole lines, no faster than leaves time for the session, so that a flood backs up in the server.
 * It fails on a message that will not end. Without `endOfMessage`, the output is one message, and comes as one.
 */
export async function* wholeLines(source: AsyncIterable<Uint8Array>, endOfMessage?: RegExp): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let held = "";
  let size = 0;
  let owedMs = 0;
  for await (const chunk of source) {
    const text = decoder.decode(chunk, { stream: true });
    size = endOfMessage?.test(text) ? 0 : size + chunk.length;
    if (size > MAX_MESSAGE_MIB * 1024 ** 2) throw new UserError(`it sent a message of over ${MAX_MESSAGE_MIB} MiB`);
    const end = endOfMessage ? Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 : 0;
    if (end > 0) yield held + text.slice(0, end);
    held = end > 0 ? text.slice(end) : held + text;
    if (endOfMessage) owedMs += (text.split("\n").length - 1) / LINES_PER_MS + chunk.length / BYTES_PER_MS;
    if (owedMs < 1) continue;
    await new Promise((resume) => setTimeout(resume, owedMs).unref());
    owedMs = 0;
  }
  if (held) yield held;
}
