import TurndownService from "turndown";
import { aside, markdownTable, marked } from "./markdown.ts";

/** The little that is used here of the DOM that turndown builds. */
interface DomElement {
  localName: string;
  innerHTML: string;
  children: ArrayLike<DomElement>;
  rows: ArrayLike<DomElement>;
  caption: DomElement | null;
  colSpan: number;
  rowSpan: number;
  getAttribute(name: string): string | null;
}

export function htmlToMarkdown(html: string): string {
  const converter = new TurndownService({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  // The text is for reading and searching, where `snake\_case` would only be in the way.
  converter.escape = (text) => text;
  const textOf = (element: DomElement | null): string => converter.turndown(element?.innerHTML ?? "");
  const rule = (names: string[], replacement: (content: string, element: DomElement) => string): void => {
    converter.addRule(names.join(), {
      filter: (node) => names.includes((node as DomElement).localName),
      replacement: (content, node) => replacement(content, node as DomElement),
    });
  };
  rule(["table"], (_, table) => `\n\n${textOf(table.caption)}\n\n${markdownTable(gridOf(table, textOf))}\n\n`);
  rule(["img"], (_, image) => aside("image", image.getAttribute("alt")));
  rule(["input"], (_, input) => (input.getAttribute("checked") === null ? "☐" : "☒"));
  rule(["sup"], (content) => marked(content, "sup"));
  rule(["sub"], (content) => marked(content, "sub"));
  rule(["s", "del", "strike"], (content) => marked(content, "strike"));
  rule(["span"], (content, span) =>
    marked(content, span.getAttribute("style")?.includes("line-through") ? "strike" : undefined),
  );
  rule(["rt"], (content) => `(${content})`);
  rule(["math"], (_, math) => math.getAttribute("alttext") ?? aside("equation, not shown"));
  return converter.remove(["script", "style", "title", "rp"]).turndown(html).trim();
}

/** A merged cell fills its first place and leaves the others empty, so that its neighbours stay in their columns. */
function gridOf(table: DomElement, textOf: (cell: DomElement) => string): string[][] {
  const grid: string[][] = Array.from(table.rows, () => []);
  for (const [top, row] of Array.from(table.rows).entries()) {
    let left = 0;
    for (const cell of Array.from(row.children)) {
      while (grid[top]?.[left] !== undefined) left++;
      for (const [down, covered] of grid.slice(top, top + (cell.rowSpan || grid.length)).entries()) {
        for (let across = 0; across < cell.colSpan; across++)
          covered[left + across] = down + across ? "" : textOf(cell);
      }
    }
  }
  return grid;
}
