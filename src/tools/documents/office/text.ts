// What Word, Excel and PowerPoint files share: formatted text, shapes, pictures, charts, SmartArt and equations.

import { aside, type Mark, markdownTable, marked } from "../markdown.ts";
import { attribute, childNamed, childrenOf, elementsNamed, isOn, localName, ownText, type XmlNode } from "../xml.ts";
import type { Part } from "./part.ts";

const POSITIONS: Record<string, Mark> = { superscript: "sup", subscript: "sub" };

/** An element that is not known here is looked into, so that no text is lost with it. */
export function textOf(node: XmlNode | undefined, part: Part): string {
  if (!node) return "";
  const inner = (): string => childrenOf(node).reduce((text, child) => text + textOf(child, part), "");
  switch (localName(node)) {
    case "t":
    case "text":
      return unescaped(ownText(node)) + inner();
    case "br":
      return "\n";
    case "tab":
      return "\t";
    case "pPr":
      return childNamed(node, "buAutoNum") ? "#. " : "";
    case "lstStyle":
    case "rPh":
      return "";
    case "r": {
      const style = childNamed(node, "rPr");
      return linked(formatted(inner(), style), part.targetOf(childNamed(style, "hlinkClick")));
    }
    case "p":
      return `${"  ".repeat(Math.min(8, Number(attribute(childNamed(node, "pPr"), "lvl") ?? 0)))}${inner()}\n`;
    case "txBody":
      return `${inner().trim()}\n\n`;
    case "tbl": {
      const cellsOf = (row: XmlNode): string[] => elementsNamed(row, "tc").map((cell) => textOf(cell, part));
      return `${markdownTable(elementsNamed(node, "tr").map(cellsOf))}\n\n`;
    }
    case "pic":
    case "blipFill":
      return `${aside("image", attribute(elementsNamed(node, "cNvPr")[0], "descr"))}\n\n`;
    case "oleObj":
    case "object":
    case "altChunk":
      return `${aside("embedded object, not shown")}\n\n`;
    case "chart":
      return `${aside("chart, data not shown", labelsIn(part.follow(node)))}\n\n`;
    case "relIds":
      return `${aside("diagram", labelsIn(part.follow(node, "dm")))}\n\n`;
    case "oMath":
      // Without its layout, the fraction 1/2 would read as 12.
      return childrenOf(node).every((child) => localName(child) === "r") ? inner() : aside("equation, not shown");
    case "AlternateContent":
      return textOf(childNamed(node, "Choice"), part) || textOf(childNamed(node, "Fallback"), part);
    default:
      return inner();
  }
}

function labelsIn(part: Part | undefined): string | undefined {
  return (
    part &&
    elementsNamed(part.root, "p")
      .flatMap((paragraph) => textOf(paragraph, part).trim() || [])
      .join("; ")
  );
}

/** Word and Excel put a run's format in elements, and PowerPoint in attributes. */
export function formatted(text: string, style: XmlNode | undefined): string {
  if (!style) return text;
  const { baseline = "0", strike = "noStrike" } = style.attributes;
  const shift = Number.parseFloat(baseline);
  const position = shift ? (shift > 0 ? "sup" : "sub") : POSITIONS[attribute(childNamed(style, "vertAlign")) ?? ""];
  const isStruck = strike !== "noStrike" || isOn(childNamed(style, "strike"));
  return marked(marked(text, position), isStruck ? "strike" : undefined);
}

export function linked(text: string, address: string | undefined): string {
  return address && address !== text && !/^slide\d+\.xml$/.test(address) ? `[${text}](${address})` : text;
}

/** Office writes a character that XML cannot hold as `_x000D_`. */
export function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
