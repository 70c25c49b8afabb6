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
import { Language, type Node, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };
import { indentOf } from "./brackets.ts";

const GRAMMAR_FILES = { bash, cpp, css, go, java, javascript, python, ruby, rust, tsx, typescript };
export type Grammar = keyof typeof GRAMMAR_FILES;

/** Nodes that start where their first statement does, so that climbing into one would take its siblings too. */
const STATEMENT_LISTS = new Set(["block", "block_body", "body_statement", "statement_list", "then"]);

/** WebAssembly cannot be unloaded, so each grammar's parser lasts as long as the process. */
const parsers = new Map<Grammar, Promise<Parser>>();
const runtimeReady = Bun.file(runtime)
  .bytes()
  .then((wasmBinary) => Parser.init({ wasmBinary }));

async function createParser(grammar: Grammar): Promise<Parser> {
  await runtimeReady;
  return new Parser().setLanguage(await Language.load(await Bun.file(GRAMMAR_FILES[grammar]).bytes()));
}

async function inspect<T>(grammar: Grammar, lines: readonly string[], look: (root: Node) => T): Promise<T | undefined> {
  const parser = parsers.get(grammar) ?? createParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(`${lines.join("\n")}\n`);
  try {
    return tree ? look(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
  }
}

export function parses(grammar: Grammar, lines: readonly string[]): Promise<boolean | undefined> {
  return inspect(grammar, lines, (root) => !root.hasError);
}

export function blockEnds(
  grammar: Grammar,
  lines: readonly string[],
  openers: number[],
): Promise<(number | undefined)[] | undefined> {
  return inspect(grammar, lines, (root) =>
    openers.map((opener) => {
      const node = outermostNodeAt(root, opener - 1, indentOf(lines[opener - 1] ?? ""));
      if (!node || node.hasError) return undefined;
      const { row, column } = lastNodeOfBlock(node).endPosition;
      if (column > 0 && hasCodeFrom(root, row, column, lines[row] ?? "")) return undefined;
      let end = column === 0 ? row : row + 1;
      while (end > opener && !lines[end - 1]?.trim()) end--;
      return end;
    }),
  );
}

/** Whether the line goes on with more than a separator and a comment, as `}, 1000);` does after a callback. */
function hasCodeFrom(root: Node, row: number, column: number, line: string): boolean {
  const offset = line.slice(column).search(/[^\s,;]/);
  if (offset < 0) return false;
  const at = column + offset;
  return !root.namedDescendantForPosition({ row, column: at }, { row, column: at + 1 })?.type.includes("comment");
}

function outermostNodeAt(root: Node, row: number, column: number): Node | undefined {
  let node = root.namedDescendantForPosition({ row, column }, { row, column: column + 1 });
  if (!node?.parent || node.startPosition.row !== row) return undefined;
  while (node.parent?.parent && node.parent.startPosition.row === row && !isStatementList(node.parent)) {
    node = node.parent;
  }
  return node;
}

function isStatementList(node: Node): boolean {
  return STATEMENT_LISTS.has(node.type) && node.firstChild?.isNamed === true;
}

/**
 * A block is whole lines, so it takes in whatever else starts on its first line, as in `a(); if (b) {`.
 * TypeScript's grammar also puts a method's decorators beside it, not inside it.
 */
function lastNodeOfBlock(first: Node): Node {
  let node = first;
  for (let next = node.nextNamedSibling; next; next = node.nextNamedSibling) {
    const decorates = node.type === "decorator" && node.parent?.type === "class_body";
    const sharesLine = next.startPosition.row === first.startPosition.row;
    if (!decorates && !sharesLine) break;
    node = next;
  }
  return node;
}
