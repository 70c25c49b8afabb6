// What an edit needs to know of a file's language: where a block ends, and whether a text parses.

import { extname } from "node:path";
import { guessBlockEnd, isCloser } from "./brackets.ts";
import type { Grammar } from "./tree-sitter.ts";

export interface Syntax {
  /** The last line of the block that opens on `opener`; undefined if no sound one does. */
  blockEnd(lines: readonly string[], opener: number): Promise<number | undefined>;
  /** Undefined where we have no parser. */
  parses(lines: readonly string[]): Promise<boolean | undefined>;
}

const EXTENSIONS: [Grammar, string][] = [
  ["typescript", "ts mts cts"],
  ["tsx", "tsx"],
  ["javascript", "js mjs cjs jsx"],
  ["python", "py pyi pyw"],
  ["rust", "rs"],
  ["go", "go"],
  ["ruby", "rb rake gemspec"],
  ["css", "css"],
  ["bash", "sh bash"],
  ["cpp", "c h cc cpp cxx hh hpp hxx"],
  ["java", "java"],
];
const JSON_EXTENSIONS = "json jsonc json5";
/** Languages without a grammar here, whose brackets or indentation show their blocks well enough. */
const STRUCTURED_EXTENSIONS =
  "cs kt kts scala swift dart php groovy gradle zig m mm proto graphql tf hcl nix scss less lua ex exs yaml yml html xml vue svelte";

export function syntaxOf(path: string): Syntax {
  const isAmong = (extensions: string): boolean => extensions.split(" ").includes(extname(path).slice(1).toLowerCase());
  const grammar = EXTENSIONS.find(([, extensions]) => isAmong(extensions))?.[0];
  return {
    async blockEnd(lines, opener) {
      const line = lines[opener - 1];
      if (!line?.trim() || isCloser(line)) return undefined;
      if (grammar) return (await import("./tree-sitter.ts")).blockEnd(grammar, lines, opener);
      return isAmong(JSON_EXTENSIONS) || isAmong(STRUCTURED_EXTENSIONS) ? guessBlockEnd(lines, opener) : undefined;
    },
    async parses(lines) {
      if (grammar) return (await import("./tree-sitter.ts")).parses(grammar, lines);
      return isAmong(JSON_EXTENSIONS) ? isJson(lines.join("\n")) : undefined;
    },
  };
}

function isJson(text: string): boolean {
  try {
    Bun.JSON5.parse(text);
    return true;
  } catch {
    return false;
  }
}
