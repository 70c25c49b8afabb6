// Tells the model at once that a change broke a file's syntax, which it would otherwise learn from a later command.

import { messageOf } from "../../platform/errors.ts";
import { describeSyntaxError } from "../../platform/json-syntax.ts";
import { splitLines } from "../output/truncate.ts";
import { type Grammar, grammarOf, hasExtension } from "../syntax/grammars.ts";
import type { ToolSession } from "../tool-session.ts";

/** A larger file is generated or data, and parsing it would take seconds. */
const MAX_CHECKED_CHARS = 2 * 1024 ** 2;
/** Configuration files whose readers allow comments and trailing commas. */
const LENIENT_JSON = /\.jsonc$|(^|\/)(\.[^./]|([tj]sconfig|deno|biome|turbo|devcontainer)[^/]*$)/;
const LOADERS: Partial<Record<Grammar, Bun.JavaScriptLoader>> = { javascript: "jsx", typescript: "ts", tsx: "tsx" };
const DECLARATIONS = /\.d\.[cm]?ts$/;

interface TextChange {
  name: string;
  /** Empty for a new file. */
  before: string;
  after: string;
}

/** Nothing is said of a file that did not parse before either, such as a template, unless this session broke it. */
export async function syntaxNotice(
  { name, before, after }: TextChange,
  session: ToolSession,
): Promise<string | undefined> {
  const wasBroken = session.brokenFiles.delete(name);
  if (after.length > MAX_CHECKED_CHARS || (!before && isInexact(name))) return undefined;
  const error = await firstError(name, after);
  if (!error || (before && !wasBroken && (await firstError(name, before)))) return undefined;
  session.brokenFiles.add(name);
  return `Warning: saved, but with a syntax error: ${error}`;
}

/** These grammars reject much valid code, such as macros, so an error means something only in a file that had none. */
function isInexact(name: string): boolean {
  return DECLARATIONS.test(name) || ["cpp", "bash", "css"].includes(grammarOf(name) ?? "");
}

async function firstError(name: string, text: string): Promise<string | undefined> {
  if (!text.trim()) return undefined;
  if (hasExtension(name, "json jsonc")) return describeSyntaxError(text, LENIENT_JSON.test(name));
  if (hasExtension(name, "toml")) return failureOf(() => Bun.TOML.parse(text));
  if (hasExtension(name, "yaml yml")) return text.includes("{{") ? undefined : failureOf(() => Bun.YAML.parse(text));
  const grammar = grammarOf(name);
  if (!grammar) return undefined;
  // Bun's own parser is exact and already loaded, but it does not know declaration files.
  const loader = DECLARATIONS.test(name) ? undefined : LOADERS[grammar];
  if (loader) return failureOf(() => new Bun.Transpiler({ loader }).scanImports(text.replace(/^#!/, "//")));
  const line = await (await import("../hashline/tree-sitter.ts")).firstErrorLine(grammar, splitLines(text));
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
