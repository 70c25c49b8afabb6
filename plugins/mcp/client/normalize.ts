// Mends a server's messages before the SDK's strict parser sees them.

import { isJsonObject, parseKeepingDigits } from "atomic-agent/internal";

const MAY_NEED_MENDING = /null|\d{16}/;
/** These hold the server's own data, in which null means something. */
const DATA_KEYS = new Set(["structuredContent", "inputSchema", "outputSchema", "requestedSchema", "data"]);
const EVENT_DATA = /^(data: ?)(\{[^\r\n]*)/gm;

/** Drops the nulls that many servers write for absent fields, and keeps the digits of 64-bit ids in structured content. */
export function normalizeMessage(json: string): string {
  if (!MAY_NEED_MENDING.test(json)) return json;
  try {
    const message = withoutNulls(JSON.parse(json));
    if (!isJsonObject(message) || !message.jsonrpc) return json;
    const exact = isJsonObject(message.result) && "structuredContent" in message.result && parseKeepingDigits(json);
    if (isJsonObject(exact) && isJsonObject(exact.result) && isJsonObject(message.result)) {
      message.result.structuredContent = exact.result.structuredContent;
    }
    return JSON.stringify(message);
  } catch {
    // The transport deals with what is not JSON.
    return json;
  }
}

/** The same for an HTTP body, which is one message or a stream of events. */
export async function* normalizeBody(body: AsyncIterable<Uint8Array>, isStream: boolean): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let held = "";
  for await (const chunk of body) {
    const text = decoder.decode(chunk, { stream: true });
    const end = isStream ? Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 : 0;
    if (end > 0) {
      yield (held + text.slice(0, end)).replace(
        EVENT_DATA,
        (_, field: string, json: string) => field + normalizeMessage(json),
      );
      held = "";
    }
    held += text.slice(end);
  }
  yield normalizeMessage(held);
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isJsonObject(value)) return value;
  const present = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(present.map(([key, item]) => [key, DATA_KEYS.has(key) ? item : withoutNulls(item)]));
}
