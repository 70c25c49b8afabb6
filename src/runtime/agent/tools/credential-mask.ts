// Keeps the credentials that we know out of tool output, and so out of sessions and requests.

import { isJsonObject } from "../../../platform/json-file.ts";
import { SECRET_MASK } from "../../../tools/environment.ts";

/** Anything shorter, such as a local server's dummy key, would match ordinary words. */
const SHORTEST_SECRET = 16;

/** `value` with every secret masked in every string that it holds. What holds none is returned as it is. */
export function maskSecrets<Value>(value: Value, known: Iterable<string>): Value {
  // Longest first, so that a secret which contains another is masked whole.
  const secrets = [...known].filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  const seen = new Map<unknown, unknown>();

  function mask(item: unknown): unknown {
    if (typeof item === "string") return secrets.reduce((text, secret) => text.replaceAll(secret, SECRET_MASK), item);
    if (seen.has(item)) return seen.get(item);
    if (!Array.isArray(item) && !isJsonObject(item)) return item;
    seen.set(item, item);
    const before = Object.entries(item);
    const after = before.map(([key, child]) => [key, mask(child)] as const);
    if (after.every(([, child], index) => Object.is(child, before[index]?.[1]))) return item;
    const masked = Array.isArray(item) ? after.map(([, child]) => child) : Object.fromEntries(after);
    seen.set(item, masked);
    return masked;
  }

  return secrets.length === 0 ? value : (mask(value) as Value);
}
