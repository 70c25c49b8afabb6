// Syntax trees from tree-sitter. A text that was parsed lately is not parsed again, and an edited one only in part.

import bash from "@vscode/tree-sitter-wasm/wasm/tree-sitter-bash.wasm" with { type: "file" };
import cpp from "@vscode/tree-sitter-wasm/wasm/tree-sitter-cpp.wasm" with { type: "file" };
import css from "@vscode/tree-sitter-wasm/wasm/tree-sitter-css.wasm" with { type: "file" };
import go from "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm" with { type: "file" };
import java from "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm" with { type: "file" };
import javascript from "@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm" with { type: "file" };
import python from "@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm" with { type: "file" };
import ruby from "@vscode/tree-sitter-wasm/wasm/tree-sitter-ruby.wasm" with { type: "file" };
import rust from "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm" with { type: "file" };
import tsx from "@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm" with { type: "file" };
import typescript from "@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm" with { type: "file" };
import { Edit, Language, type Node, Parser, type Tree } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };
import type { Grammar } from "./grammars.ts";

const GRAMMAR_FILES: Record<Grammar, string> = {
  bash,
  cpp,
  css,
  go,
  java,
  javascript,
  python,
  ruby,
  rust,
  tsx,
  typescript,
};
/** Enough for a file before and after an edit, and for a repair that is being tried. */
const TREES_KEPT = 4;

interface Parsed {
  grammar: Grammar;
  lines: readonly string[];
  tree: Tree;
}

/** WebAssembly cannot be unloaded, so each grammar's parser lasts as long as the process. */
const parsers = new Map<Grammar, Promise<Parser>>();
/** Oldest first. */
const recent: Parsed[] = [];
const runtimeReady = Bun.file(runtime)
  .bytes()
  .then((wasmBinary) => Parser.init({ wasmBinary }));

async function createParser(grammar: Grammar): Promise<Parser> {
  await runtimeReady;
  return new Parser().setLanguage(await Language.load(await Bun.file(GRAMMAR_FILES[grammar]).bytes()));
}

/** Calls `look` with the text's syntax tree, whose nodes are valid only during that call. */
export async function withSyntaxTree<T>(
  grammar: Grammar,
  lines: readonly string[],
  look: (root: Node) => T,
): Promise<T | undefined> {
  const parser = await parsers.getOrInsertComputed(grammar, createParser);
  const candidates = recent.filter((parsed) => parsed.grammar === grammar).map((parsed) => compare(parsed, lines));
  const same = candidates.find(({ parsed, head }) => head === lines.length && head === parsed.lines.length);
  if (same) return look(same.parsed.tree.rootNode);

  // How a parser recovers from an error depends on the tree that it starts from, so only a sound one is reused.
  const similar = candidates.findLast(
    ({ parsed, head, tail }) => head + tail > lines.length / 2 && !parsed.tree.rootNode.hasError,
  );
  const base = similar && editedTree(similar, lines);
  const tree = parser.parse(`${lines.join("\n")}\n`, base);
  base?.delete();
  if (!tree) return undefined;
  recent.push({ grammar, lines: [...lines], tree });
  if (recent.length > TREES_KEPT) recent.shift()?.tree.delete();
  return look(tree.rootNode);
}

/** How many lines at the start and at the end a text shares with one that was parsed. */
interface Overlap {
  parsed: Parsed;
  head: number;
  tail: number;
}

function compare(parsed: Parsed, lines: readonly string[]): Overlap {
  const most = Math.min(parsed.lines.length, lines.length);
  let head = 0;
  while (head < most && parsed.lines[head] === lines[head]) head++;
  let tail = 0;
  while (head + tail < most && parsed.lines.at(-1 - tail) === lines.at(-1 - tail)) tail++;
  return { parsed, head, tail };
}

function editedTree({ parsed, head, tail }: Overlap, lines: readonly string[]): Tree {
  const offsetOf = (text: readonly string[], row: number): number =>
    text.slice(0, row).reduce((sum, line) => sum + line.length + 1, 0);
  const [oldEnd, newEnd] = [parsed.lines.length - tail, lines.length - tail];
  const tree = parsed.tree.copy();
  tree.edit(
    new Edit({
      startIndex: offsetOf(lines, head),
      oldEndIndex: offsetOf(parsed.lines, oldEnd),
      newEndIndex: offsetOf(lines, newEnd),
      startPosition: { row: head, column: 0 },
      oldEndPosition: { row: oldEnd, column: 0 },
      newEndPosition: { row: newEnd, column: 0 },
    }),
  );
  return tree;
}
