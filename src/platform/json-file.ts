import type { ZodError, ZodType } from "zod";
import { replaceFile } from "./atomic-write.ts";
import { messageOf, UserError } from "./errors.ts";
import { withFileLock } from "./file-lock.ts";
import { readTextFile } from "./text-file.ts";

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** For reading loose data, in which a value of the wrong type counts as empty. */
export function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** `comments` allows them and trailing commas. It is only for files that we never rewrite, which would lose them. */
type JsonFileOptions = { comments?: boolean };

/** The object in a JSON file; undefined if the file is missing or blank. A broken one is a UserError with its line. */
export function readJsonObject(path: string, { comments = false }: JsonFileOptions = {}): JsonObject | undefined {
  const text = readTextFile(path);
  if (!text?.trim()) return undefined;
  let value: unknown;
  try {
    value = comments ? Bun.JSONC.parse(text) : JSON.parse(text);
  } catch (error) {
    // The engine's message has no position, so a parser that gives one is loaded for this case alone.
    const { describeSyntaxError } = require("./json-syntax.ts") as typeof import("./json-syntax.ts");
    const problem = describeSyntaxError(text, comments) ?? messageOf(error);
    throw new UserError(`${path} is not valid JSON: ${problem}. Fix it by hand; it has not been changed.`);
  }
  if (!isJsonObject(value)) throw new UserError(`${path} must hold a JSON object, { ... }. Fix it by hand.`);
  return value;
}

/** `readJsonObject`, checked against a schema. */
export function readJsonFile<T>(path: string, schema: ZodType<T>, options?: JsonFileOptions): T | undefined {
  const value = readJsonObject(path, options);
  if (value === undefined) return undefined;
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new UserError(`${path}: ${describeIssues(parsed.error)}. Correct or remove that value.`);
  return parsed.data;
}

/** One line that names each wrong field, such as `retry.maxRetries: expected number, received string`. */
export function describeIssues({ issues }: ZodError): string {
  return issues
    .map(({ path, message }) => [path.join("."), message.replace(/^Invalid input: /, "")].filter(Boolean).join(": "))
    .join("; ");
}

/** Locks, re-reads, changes and atomically replaces a JSON file. A broken file throws and is never overwritten. */
export function updateJsonFile(
  path: string,
  change: (current: JsonObject) => JsonObject | Promise<JsonObject>,
  mode?: number,
): Promise<void> {
  return withFileLock(path, async () => {
    const changed = await change(readJsonObject(path) ?? {});
    replaceFile(path, `${JSON.stringify(changed, null, 2)}\n`, mode);
  });
}
