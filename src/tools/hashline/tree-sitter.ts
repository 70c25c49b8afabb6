import type { Node } from "web-tree-sitter";
import type { Grammar } from "../syntax/grammars.ts";
import { withSyntaxTree } from "../syntax/parser.ts";
import { indentOf } from "./brackets.ts";

/** Nodes that start where their first statement does, so that climbing into one would take its siblings too. */
const STATEMENT_LISTS = new Set(["block", "block_body", "body_statement", "statement_list", "then"]);

export function firstErrorLine(grammar: Grammar, lines: readonly string[]): Promise<number | undefined> {
  return withSyntaxTree(grammar, lines, (root) => {
    if (!root.hasError) return undefined;
    const innermost = (node: Node): Node => {
      const child = node.children.find((each) => each.hasError || each.isMissing);
      return child ? innermost(child) : node;
    };
    return innermost(root).startPosition.row + 1;
  });
}

export function parsedBlockEnds(
  grammar: Grammar,
  lines: readonly string[],
  openers: number[],
): Promise<[opener: number, end: number | undefined][] | undefined> {
  return withSyntaxTree(grammar, lines, (root) => openers.map((opener) => [opener, blockEnd(root, lines, opener)]));
}

function blockEnd(root: Node, lines: readonly string[], opener: number): number | undefined {
  const node = outermostNodeAt(root, opener - 1, indentOf(lines[opener - 1] ?? ""));
  if (!node || node.hasError) return undefined;
  const { row, column } = lastNodeOfBlock(node).endPosition;
  if (column > 0 && hasCodeFrom(root, row, column, lines[row] ?? "")) return undefined;
  let end = column === 0 ? row : row + 1;
  while (end > opener && !lines[end - 1]?.trim()) end--;
  return end;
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
