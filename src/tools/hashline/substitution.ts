import { messageOf } from "../../platform/errors.ts";

/** `replace all /pattern/ in paths:` and its rows. */
export interface Substitution {
  /** The header as it was written, for messages. */
  label: string;
  /** A string is matched literally. */
  pattern: RegExp | string;
  /** Files, folders and globs. */
  paths: string[];
  rows: string[];
}

const HEADER = /^replace all (?:\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/([gimsu]*)|"(.+?)")(?: in (.+?))? ?:?$/;
/** A word in quotes, or one without spaces. */
const PATH = /"([^"]+)"|[^\s"]+/g;

/** Undefined if `line` is no such header. `paths` is empty if it names none. */
export function parseSubstitution(
  line: string,
  fail: (problem: string) => never,
): Pick<Substitution, "pattern" | "paths"> | undefined {
  if (!line.startsWith("replace all ")) return undefined;
  const [whole, source = "", flags = "", literal, places = ""] = HEADER.exec(line) ?? [];
  if (!whole)
    fail(
      'Write `replace all /regex/ in <paths>:`, with \\/ for a slash, or "text" in place of the regex. The new text goes in a + row below.',
    );
  const paths = [...places.matchAll(PATH)].map(([word, quoted]) => quoted ?? word.replace(/,$/, ""));
  try {
    return { pattern: literal ?? new RegExp(source, [...new Set(`gm${flags}`)].join("")), paths };
  } catch (error) {
    return fail(`${messageOf(error)}. It is read as in JavaScript.`);
  }
}
