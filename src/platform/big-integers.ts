// A JavaScript number rounds an integer above 2^53, which turns a 64-bit id into another id.

import { tryOr } from "./errors.ts";
import { isJsonObject } from "./json-file.ts";

const LONG_DIGITS = /\d{16}/;
const INTEGER = /^-?[1-9]\d*$/;

/** Like `JSON.parse`, but an integer that would be rounded becomes a string of its digits. */
export function parseKeepingDigits(json: string): unknown {
  if (!LONG_DIGITS.test(json)) return JSON.parse(json);
  return JSON.parse(json, (_key: string, value: unknown, context?: { source?: string }) =>
    wasRounded(value, context?.source) ? context?.source : value,
  );
}

/** Where `checked` has a number that was rounded from digits in `raw`, puts a value that serializes as those digits. */
export function restoreDigits(checked: unknown, raw: unknown): unknown {
  if (wasRounded(checked, raw)) return JSON.rawJSON(raw);
  if (typeof checked !== "object" || checked === null) return checked;
  // The check may have unpacked a list or an object from a string, or put a lone value in a list.
  const source = typeof raw === "string" && /^\s*[[{]/.test(raw) ? tryOr(() => parseKeepingDigits(raw), raw) : raw;
  if (Array.isArray(checked)) {
    return checked.map((item, index) => restoreDigits(item, Array.isArray(source) ? source[index] : source));
  }
  if (!isJsonObject(source)) return checked;
  return Object.fromEntries(Object.entries(checked).map(([key, item]) => [key, restoreDigits(item, source[key])]));
}

function wasRounded(value: unknown, digits: unknown): digits is string {
  return (
    typeof value === "number" && !Number.isSafeInteger(value) && typeof digits === "string" && INTEGER.test(digits)
  );
}
