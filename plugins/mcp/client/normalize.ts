// Mends a server's messages before the SDK's strict parser sees them.

import { isJsonObject, objectOf, parseKeepingDigits, tryOr } from "atomic-agent/internal";

const MAY_NEED_MENDING = /null|\d{16}/;
/** These hold the server's own data, in which null means something. */
const DATA_KEYS = new Set(["structuredContent", "inputSchema", "outputSchema", "requestedSchema", "data"]);

/** Drops the nulls that many servers write for absent fields, and keeps the digits of 64-bit ids in structured content. */
export function normalizeMessage(json: string): string {
  // The transport deals with what is not JSON.
  const message = MAY_NEED_MENDING.test(json) && tryOr(() => withoutNulls(JSON.parse(json)));
  if (!isJsonObject(message) || !message.jsonrpc) return json;
  const result = objectOf(message.result);
  if ("structuredContent" in result) {
    result.structuredContent = objectOf(objectOf(parseKeepingDigits(json)).result).structuredContent;
  }
  return JSON.stringify(message);
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isJsonObject(value)) return value;
  const present = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(present.map(([key, item]) => [key, DATA_KEYS.has(key) ? item : withoutNulls(item)]));
}
