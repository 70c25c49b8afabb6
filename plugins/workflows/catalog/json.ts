import { messageOf, UserError } from "atomic-agent/plugin";

/** Every value is read back on each resume, so large ones belong in files. */
const MAX_JSON_CHARACTERS = 8 * 1024 * 1024;

/** Refuses a value that would come back from storage as something else, such as a Map or NaN. */
export function assertJson(value: unknown, what: string): void {
  let text: string | undefined;
  try {
    text = JSON.stringify(value, (key, item) => {
      if (isStorable(item)) return item;
      const kind = typeof item === "number" ? item : `a ${item.constructor?.name}`;
      throw new TypeError(key ? `"${key}" is ${kind}` : `it is ${kind}`);
    });
  } catch (error) {
    throw new UserError(`${what} must be JSON, but ${messageOf(error)}. Use plain objects, arrays, text and numbers.`);
  }
  if (text && text.length > MAX_JSON_CHARACTERS) {
    throw new UserError(
      `${what} is over ${MAX_JSON_CHARACTERS} characters of JSON. Write it to a file, and pass the path.`,
    );
  }
}

function isStorable(item: unknown): boolean {
  if (typeof item === "number") return Number.isFinite(item);
  if (typeof item !== "object") return item === undefined || typeof item === "string" || typeof item === "boolean";
  return item === null || Array.isArray(item) || Object.prototype.toString.call(item) === "[object Object]";
}
