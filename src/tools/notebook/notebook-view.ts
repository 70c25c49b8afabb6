// Edits a notebook's JSON as text, so that outputs, metadata and even the spelling of numbers stay as they were.

import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import * as z from "zod";
import { tryOr, UserError } from "../../platform/errors.ts";
import { spliceLines } from "../text/splice.ts";
import { rewriteText, type TextView } from "../text/text-view.ts";
import { cellsToLines, linesToCells, type TextCell } from "./cell-text.ts";

const BLANK_NOTEBOOK = `${JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
const FIRST_MINOR_WITH_IDS = 5;

const cellSchema = z.looseObject({
  cell_type: z.enum(["code", "markdown", "raw"]),
  source: z.union([z.string(), z.array(z.string())]),
});
const notebookSchema = z.object({ cells: z.array(cellSchema), nbformat_minor: z.number().default(0) });

type Notebook = z.infer<typeof notebookSchema>;
type Cell = z.infer<typeof cellSchema>;

/** Undefined unless the file is a sound notebook, so that a broken one can be repaired as plain text. */
export function notebookView(stored: TextView, name: string): TextView | undefined {
  const json = stored.text.trim() ? stored.text : BLANK_NOTEBOOK;
  const notebook = parseNotebook(json);
  if (!notebook) return undefined;
  const lines = cellsToLines(
    notebook.cells.map((cell, index) => ({ type: cell.cell_type, index, source: sourceOf(cell) })),
  );
  return {
    lines,
    text: lines.map((line) => `${line}\n`).join(""),
    bytesAfter: ({ splices }) =>
      rewriteText(stored, withCells(json, notebook, linesToCells(spliceLines(lines, splices), name))),
  };
}

export function parseNotebook(json: string): Notebook | undefined {
  return tryOr(() => notebookSchema.safeParse(JSON.parse(json)).data);
}

function sourceOf({ source }: Cell): string {
  return [source].flat().join("").replaceAll("\r\n", "\n");
}

/** The first use of an index keeps that cell's metadata and outputs; any other cell is new. */
function withCells(json: string, notebook: Notebook, cells: TextCell[]): string {
  const list = childOf(parseTree(json), "cells");
  const indent = /^\s*\{\n([ \t]+)/.exec(json)?.[1] ?? "";
  const breakAt = (depth: number): string => (indent ? `\n${indent.repeat(depth)}` : "");
  const print = (value: unknown, depth: number): string =>
    JSON.stringify(value, null, indent).replaceAll("\n", breakAt(depth));
  const newId = (): string | undefined =>
    notebook.nbformat_minor >= FIRST_MINOR_WITH_IDS ? crypto.randomUUID().slice(0, 8) : undefined;
  const unused = new Map(notebook.cells.entries());

  const printed = cells.map(({ type, index = -1, source }) => {
    const old = unused.get(index);
    unused.delete(index);
    const sourceLines = source.split(/(?<=\n)/).filter(Boolean);
    if (old?.cell_type !== type) return print(cellOfType(type, sourceLines, old ?? { id: newId() }), 2);
    const node = childOf(list, index);
    const own = json.slice(node.offset, node.offset + node.length);
    if (source === sourceOf(old)) return own;
    const { offset, length } = childOf(node, "source");
    const newSource = print(typeof old.source === "string" ? source : sourceLines, 3);
    return own.slice(0, offset - node.offset) + newSource + own.slice(offset - node.offset + length);
  });
  const items = printed.length > 0 ? breakAt(2) + printed.join(`,${breakAt(2)}`) + breakAt(1) : "";
  return `${json.slice(0, list.offset)}[${items}]${json.slice(list.offset + list.length)}`;
}

function childOf(parent: Node | undefined, key: string | number): Node {
  const node = parent && findNodeAtLocation(parent, [key]);
  if (node) return node;
  throw new UserError("The notebook repeats a key, so it cannot be edited safely. Save it again from Jupyter.");
}

/** Keys are in the alphabetical order that Jupyter writes. */
function cellOfType(type: string, source: string[], old: Record<string, unknown>): object {
  const { id, metadata = {}, attachments } = old;
  return type === "code"
    ? { cell_type: type, execution_count: null, id, metadata, outputs: [], source }
    : { attachments, cell_type: type, id, metadata, source };
}
