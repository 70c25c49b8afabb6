// Read with Bun's XML parser: read-excel-file drops errors and formulas, xlsx-convert drops the formatting of text,
// and officeparser ignores number formats.

import { getFormatFromId } from "numfmt";
import { aside, comment, markdownTable } from "../markdown.ts";
import { attribute, childNamed, childrenOf, elementsNamed, isTrue, ownText, type XmlNode } from "../xml.ts";
import { ZipPackage } from "../zip-package.ts";
import { numberText } from "./number-format.ts";
import { Part } from "./part.ts";
import { formatted, linked, textOf, unescaped } from "./text.ts";

const MAX_GRID_CELLS = 20_000_000;

export function toMarkdown(bytes: Uint8Array): string {
  const book = new Part(new ZipPackage(bytes), "xl/workbook.xml");
  const cellText = cellReader(book);
  return childrenOf(childNamed(book.root, "sheets"))
    .flatMap((entry) => {
      const { name, state = "visible" } = entry.attributes;
      const sheet = book.follow(entry);
      const drawings = sheet?.related("drawing").map((drawing) => textOf(drawing.root, drawing).trim()) ?? [];
      return [`## ${name}${state === "visible" ? "" : " (hidden)"}`, sheet && tableOf(sheet, cellText), ...drawings];
    })
    .filter(Boolean)
    .join("\n\n");
}

function cellReader(book: Part): (cell: XmlNode) => string {
  const strings = childrenOf(book.related("sharedStrings")[0]?.root).map((entry) => textOf(entry, book));
  const styleSheet = book.related("styles")[0]?.root;
  const list = (name: string): XmlNode[] => childrenOf(childNamed(styleSheet, name));
  const codes = new Map(list("numFmts").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
  const fonts = list("fonts");
  const styles = list("cellXfs").map(({ attributes: { numFmtId = "0", fontId } }) => ({
    code: codes.get(numFmtId) || getFormatFromId(Number(numFmtId)) || "General",
    font: fonts[Number(fontId)],
  }));
  const is1904 = isTrue(attribute(childNamed(book.root, "workbookPr"), "date1904"));
  const isStale = isTrue(attribute(childNamed(book.root, "calcPr"), "fullCalcOnLoad"));

  return (cell) => {
    const { t: type = "n", s: style = "0" } = cell.attributes;
    const { code = "General", font } = styles[Number(style)] ?? {};
    const [value, formula] = [ownText(childNamed(cell, "v")), childNamed(cell, "f")];
    // A library that cannot calculate stores nothing, or a 0 and a request to calculate on opening.
    if (formula && (value ? isStale && value === "0" : isStale || type !== "str")) {
      return aside("not calculated", ownText(formula) && `=${ownText(formula)}`);
    }
    if (!value) return formatted(textOf(childNamed(cell, "is"), book), font);
    if (type === "s") return formatted(strings[Number(value)] ?? "", font);
    if (type === "b") return String(isTrue(value));
    return formatted(type === "n" ? numberText(Number(value), code, is1904) : unescaped(value), font);
  };
}

/** Empty rows and columns are left out. If that moves a cell, or some are hidden, the table is labelled as in Excel. */
function tableOf(sheet: Part, cellText: (cell: XmlNode) => string): string {
  const grid = new Map<number, Map<number, string>>();
  const change = ([row, column]: Place, update: (old: string) => string): void => {
    const text = update(grid.get(row)?.get(column) ?? "");
    if (text) grid.set(row, (grid.get(row) ?? new Map()).set(column, text));
  };
  const hiddenRows = new Set<number>();
  let place: Place = [0, 0];
  for (const row of sheet.rows()) {
    place = [Number(row.attributes.r ?? place[0] + 1), 0];
    if (isTrue(row.attributes.hidden)) hiddenRows.add(place[0]);
    for (const cell of childrenOf(row)) {
      place = cell.attributes.r ? placeOf(cell.attributes.r) : [place[0], place[1] + 1];
      change(place, () => cellText(cell));
    }
  }
  for (const link of childrenOf(childNamed(sheet.root, "hyperlinks"))) {
    change(placeOf(link.attributes.ref), (text) => linked(text, sheet.targetOf(link)));
  }
  for (const { root } of sheet.related("comments")) {
    const authors = elementsNamed(root, "author").map(ownText);
    for (const note of elementsNamed(root, "comment")) {
      const text = comment(authors[Number(note.attributes.authorId)], textOf(note, sheet));
      change(placeOf(note.attributes.ref), (old) => `${old} ${text}`);
    }
  }

  const sorted = (numbers: Iterable<number>): number[] => [...new Set(numbers)].sort((a, b) => a - b);
  const [rows, columns] = [sorted(grid.keys()), sorted(grid.values().flatMap((cells) => cells.keys()))];
  if (rows.length * columns.length > MAX_GRID_CELLS) throw new Error(`a sheet spans more than ${MAX_GRID_CELLS} cells`);
  const cellsAt = (row: number): string[] => columns.map((column) => grid.get(row)?.get(column) ?? "");
  const hiddenSpans = childrenOf(childNamed(sheet.root, "cols")).filter((span) => isTrue(span.attributes.hidden));
  const isInPlace = [rows, columns].every((numbers) => (numbers.at(-1) ?? 0) === numbers.length);
  if (rows.length === 0 || (isInPlace && hiddenRows.size + hiddenSpans.length === 0)) {
    return markdownTable(rows.map(cellsAt));
  }
  const isHidden = (column: number): boolean =>
    hiddenSpans.some(({ attributes: { min, max } }) => Number(min) <= column && column <= Number(max));
  return markdownTable([
    ["", ...columns.map((column) => lettersOf(column) + (isHidden(column) ? " (hidden)" : ""))],
    ...rows.map((row) => [row + (hiddenRows.has(row) ? " (hidden)" : ""), ...cellsAt(row)]),
  ]);
}

type Place = [row: number, column: number];

function placeOf(reference = ""): Place {
  const [, letters = "A", row = 1] = /([A-Z]+)(\d+)/i.exec(reference) ?? [];
  return [Number(row), [...letters].reduce((number, letter) => number * 26 + Number.parseInt(letter, 36) - 9, 0)];
}

function lettersOf(column: number): string {
  return column > 0 ? lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : "";
}
