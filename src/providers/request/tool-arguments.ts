// Reads the JSON of a tool call's arguments, as models really write it.

import { parseKeepingDigits } from "../../platform/big-integers.ts";
import { tryOr } from "../../platform/errors.ts";
import { isTooDeep, MAX_JSON_DEPTH } from "../../platform/json-depth.ts";
import { isJsonObject } from "../../platform/json-file.ts";
import type { ToolCall } from "../messages.ts";

/** The closing quote is optional so that a string that was cut off is scanned only once. */
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/gs;
const ESCAPE_OR_CONTROL = /(\\(?:["\\/bfnrt]|u[\da-fA-F]{4}))|[\\\0-\x1f]/g;
/** Stands for each stray backslash while a string is checked. JSON has no such escape. */
const STRAY = "\\?";
/** Beside a stray backslash, the `\n` of `C:\Users\new` or the `\b` of `\bid\d` is probably no escape either. */
const DOUBTFUL_ESCAPE = /\\[bf]|\\\?[\w.-]+\\[nrt]\w|\\[nrt][\w.-]+\\\?\w/;

export const TOO_DEEP = `The arguments are nested more than ${MAX_JSON_DEPTH} levels deep.`;

/** JSON that was cut off is never completed: a `write` with half its content would look like a whole one. */
export function parseArguments(json: string): Pick<ToolCall, "arguments" | "argumentsError"> {
  const value = parseJson(json) ?? parseJson(json.replace(STRING, escapeString));
  if (!value) return { arguments: {}, argumentsError: "The arguments are not complete, valid JSON." };
  if (isTooDeep(value.parsed)) return { arguments: {}, argumentsError: TOO_DEEP };
  // Some servers encode the arguments twice.
  if (typeof value.parsed === "string" && value.parsed.startsWith("{")) return parseArguments(value.parsed);
  if (isJsonObject(value.parsed)) return { arguments: value.parsed };
  return { arguments: {}, ...(value.parsed !== null && { argumentsError: "The arguments are not a JSON object." }) };
}

export function isWholeObject(json: string): boolean {
  return json.trimEnd().endsWith("}") && !parseArguments(json).argumentsError;
}

function parseJson(json: string): { parsed: unknown } | undefined {
  return tryOr(() => ({ parsed: parseKeepingDigits(json) }));
}

/** Escapes raw control characters and stray backslashes. A string with two possible meanings is left invalid. */
function escapeString(literal: string): string {
  const marked = literal.replace(ESCAPE_OR_CONTROL, (text, valid?: string) =>
    text === "\\" ? STRAY : valid && valid !== "\\\\" ? valid : " ",
  );
  if (marked.includes(STRAY) && DOUBTFUL_ESCAPE.test(marked)) return literal;
  return literal.replace(ESCAPE_OR_CONTROL, (text, valid?: string) => valid ?? JSON.stringify(text).slice(1, -1));
}
