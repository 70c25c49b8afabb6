// How a tool's calls are shown. A card only says what to show, and the interface draws it.

import { isAbsolute, relative } from "node:path";
import { isJsonObject, type JsonObject } from "../platform/json-file.ts";
import { abbreviateHome, isInside } from "../platform/paths.ts";
import { plural } from "../platform/plural.ts";
import { type InputContent, textOf } from "../providers/messages.ts";

export const FOLDED_OUTPUT_LINES = 5;

/** Arguments and details come from a model or a stored session, so any of them may be missing. */
export interface CardCall {
  args: JsonObject;
  details: JsonObject;
  /** The text of the result so far. */
  output: string;
  /** A path as the user would write it. */
  shorten(path: string): string;
}

/** `folded` is the number of lines shown until the card is opened. */
export type CardBody =
  | { type: "text"; text: string; folded: number; keep?: "head" | "tail" }
  | { type: "source"; path: string; lines: string[]; numbers: number[]; notes?: string; folded: number }
  | { type: "diff"; path: string; diff: string; folded: number }
  | { type: "answers"; answers: { question: string; answer: string }[] };

export interface Card {
  /** It only looks around, and is one row while folded: a run of such calls reads as a list. */
  isGlance?: boolean;
  /** What the call is about. It is shown after the tool's name. */
  subject(call: CardCall): string;
  /** A few words on a call that succeeded. */
  outcome?(call: CardCall): string;
  /** The default is the start of the output. */
  body?(call: CardCall, isOpen: boolean): CardBody | undefined;
  /** A call that failed: a few words for its title, and the rest of its output. */
  failure?(call: CardCall, isOpen: boolean): { outcome: string; output: string };
}

export function cardCallOf(
  args: JsonObject,
  result: { content: InputContent[]; details?: unknown } | undefined,
  cwd: string,
): CardCall {
  return {
    args,
    details: isJsonObject(result?.details) ? result.details : {},
    output: textOf(result?.content ?? []),
    shorten(path) {
      if (!isAbsolute(path)) return path;
      return isInside(cwd, path) ? relative(cwd, path) || "." : abbreviateHome(path);
    },
  };
}

export function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

export function objectsIn(value: unknown): JsonObject[] {
  return [value].flat().filter(isJsonObject);
}

export function pathList(value: unknown, { shorten }: CardCall): string {
  return stringsIn(value).map(shorten).join(", ");
}

export function counted(count: unknown, one: string, many?: string): string {
  return typeof count === "number" ? plural(count, one, many) : "";
}
