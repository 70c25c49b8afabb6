// What an edit needs to know of a file's language: where a block ends, and whether a text parses.

import { messageOf } from "../../platform/errors.ts";
import { describeSyntaxError } from "../../platform/json-syntax.ts";
import { splitLines } from "../output/truncate.ts";
import { type Grammar, grammarOf, hasExtension } from "../syntax/grammars.ts";
import { guessBlockEnd, isCloser } from "./brackets.ts";

/** Languages without a grammar here, whose brackets or indentation show their blocks well enough. */
const STRUCTURED_EXTENSIONS =
  "json jsonc json5 cs kt kts scala swift dart php groovy gradle zig m mm proto graphql tf hcl nix scss less lua ex exs yaml yml html xml vue svelte";
/** Configuration files whose readers allow comments and trailing commas. */
const LENIENT_JSON = /\.jsonc$|(^|\/)(\.[^./]|([tj]sconfig|deno|biome|turbo|devcontainer)[^/]*$)/;
const LOADERS: Partial<Record<Grammar, Bun.JavaScriptLoader>> = { javascript: "jsx", typescript: "ts", tsx: "tsx" };
export const DECLARATIONS = /\.d\.[cm]?ts$/;

/** The last line of the block that opens on each of these lines, for those on which a sound one does. */
export async function blockEnds(
  name: string,
  lines: readonly string[],
  named: number[],
): Promise<Map<number, number | undefined>> {
  const openers = named.filter((opener) => lines[opener - 1]?.trim() && !isCloser(lines[opener - 1]));
  const grammar = openers.length > 0 && grammarOf(name);
  if (grammar) return new Map(await (await import("./tree-sitter.ts")).parsedBlockEnds(grammar, lines, openers));
  const isStructured = hasExtension(name, STRUCTURED_EXTENSIONS);
  return new Map(isStructured ? openers.map((opener) => [opener, guessBlockEnd(lines, opener)]) : []);
}

/** Undefined also where we have no parser. */
export async function firstError(name: string, text: string): Promise<string | undefined> {
  if (!text.trim()) return undefined;
  if (hasExtension(name, "json jsonc")) return describeSyntaxError(text, LENIENT_JSON.test(name));
  if (hasExtension(name, "json5")) return failureOf(() => Bun.JSON5.parse(text));
  if (hasExtension(name, "toml")) return failureOf(() => Bun.TOML.parse(text));
  if (hasExtension(name, "yaml yml")) return text.includes("{{") ? undefined : failureOf(() => Bun.YAML.parse(text));
  const grammar = grammarOf(name);
  if (!grammar) return undefined;
  // Bun's own parser is exact and already loaded, but it does not know declaration files.
  const loader = DECLARATIONS.test(name) ? undefined : LOADERS[grammar];
  if (loader) return failureOf(() => new Bun.Transpiler({ loader }).scanImports(text.replace(/^#!/, "//")));
  const line = await (await import("./tree-sitter.ts")).firstErrorLine(grammar, splitLines(text));
  return line === undefined ? undefined : `at or after line ${line}`;
}

function failureOf(parse: () => unknown): string | undefined {
  try {
    parse();
    return undefined;
  } catch (thrown) {
    const error: unknown = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
    if (!(error instanceof BuildMessage)) return messageOf(error);
    return error.position ? `${error.message} at line ${error.position.line}` : error.message;
  }
}
