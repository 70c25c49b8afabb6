// What an edit needs to know of a file's language: where a block ends, and whether a text parses.

import { tryOr } from "../../platform/errors.ts";
import { grammarOf, hasExtension } from "../syntax/grammars.ts";
import { guessBlockEnd, isCloser } from "./brackets.ts";

export type BlockEnds = Map<number, number | undefined>;

export interface Syntax {
  /** The last line of the block that opens on each of these lines, for those on which a sound one does. */
  blockEnds(lines: readonly string[], openers: number[]): Promise<BlockEnds>;
  /** Undefined where we have no parser. */
  parses(lines: readonly string[]): Promise<boolean | undefined>;
}

const JSON_EXTENSIONS = "json jsonc json5";
/** Languages without a grammar here, whose brackets or indentation show their blocks well enough. */
const STRUCTURED_EXTENSIONS =
  "cs kt kts scala swift dart php groovy gradle zig m mm proto graphql tf hcl nix scss less lua ex exs yaml yml html xml vue svelte";

export function syntaxOf(path: string): Syntax {
  const grammar = grammarOf(path);
  return {
    async blockEnds(lines, named) {
      const openers = named.filter((opener) => lines[opener - 1]?.trim() && !isCloser(lines[opener - 1]));
      if (grammar && openers.length > 0) {
        const ends = await (await import("./tree-sitter.ts")).blockEnds(grammar, lines, openers);
        return new Map(openers.map((opener, index) => [opener, ends?.[index]]));
      }
      const isStructured = hasExtension(path, JSON_EXTENSIONS) || hasExtension(path, STRUCTURED_EXTENSIONS);
      return new Map(isStructured ? openers.map((opener) => [opener, guessBlockEnd(lines, opener)]) : []);
    },
    async parses(lines) {
      if (grammar) return (await import("./tree-sitter.ts")).parses(grammar, lines);
      return hasExtension(path, JSON_EXTENSIONS)
        ? tryOr(() => Bun.JSON5.parse(lines.join("\n"))) !== undefined
        : undefined;
    },
  };
}
