// Read with Bun's XML parser: pptxtojson orders slides by their parts' names, and officeparser brings an OCR engine.

import { posix } from "node:path";
import { markdownTable } from "./table.ts";
import { elementsNamed, localName, partAt, type XmlNode, ZipPackage } from "./zip-package.ts";

const PRESENTATION = "ppt/presentation.xml";

interface Relation {
  id: string | undefined;
  type: string;
  part: string;
}

export function toMarkdown(bytes: Uint8Array): string {
  const deck = new ZipPackage(bytes);
  const relations = relationsOf(deck, PRESENTATION);
  // The parts' names keep the order in which slides were made; this list has the order in which they are shown.
  return elementsNamed(deck.xml(PRESENTATION), "sldId")
    .flatMap(({ attributes }) => relations.filter(({ id }) => id === attributes["r:id"]))
    .map(({ part }, index) =>
      [`## Slide ${index + 1}`, ...blocksOf(deck.xml(part)), ...notesOf(deck, part)].join("\n\n"),
    )
    .join("\n\n");
}

function relationsOf(deck: ZipPackage, part: string): Relation[] {
  const list = posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
  if (!deck.has(list)) return [];
  return elementsNamed(deck.xml(list), "Relationship")
    .filter(({ attributes }) => attributes.TargetMode !== "External")
    .map(({ attributes: { Id, Type = "", Target = "" } }) => ({ id: Id, type: Type, part: partAt(part, Target) }));
}

function blocksOf(node: XmlNode): string[] {
  const cellsOf = (row: XmlNode): string[] => elementsNamed(row, "tc").map(textOf);
  return elementsNamed(node, "txBody", "tbl")
    .map((block) =>
      localName(block) === "tbl" ? markdownTable(elementsNamed(block, "tr").map(cellsOf)) : textOf(block),
    )
    .filter(Boolean);
}

function notesOf(deck: ZipPackage, slide: string): string[] {
  return relationsOf(deck, slide)
    .filter(({ type }) => type.endsWith("/notesSlide"))
    .flatMap(({ part }) => elementsNamed(deck.xml(part), "sp"))
    .filter((shape) => elementsNamed(shape, "ph").some(({ attributes }) => attributes.type === "body"))
    .flatMap(blocksOf)
    .map((text) => `Notes: ${text}`);
}

function textOf(node: XmlNode): string {
  const runText = (run: XmlNode): string =>
    localName(run) === "br" ? "\n" : run.children.filter((child) => typeof child === "string").join("");
  return elementsNamed(node, "p")
    .map((paragraph) => elementsNamed(paragraph, "t", "br").map(runText).join(""))
    .join("\n")
    .trim();
}
