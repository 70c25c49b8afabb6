import TurndownService from "turndown";
import { markdownTable } from "./table.ts";

/** The little that is used here of the DOM that turndown builds. */
interface DomElement {
  innerHTML: string;
  children: ArrayLike<DomElement>;
  rows: ArrayLike<DomElement>;
  getAttribute(name: string): string | null;
}

export function htmlToMarkdown(html: string): string {
  const converter = new TurndownService({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  // The text is for reading and searching, where `snake\_case` would only be in the way.
  converter.escape = (text) => text;
  const cellsOf = (row: DomElement): string[] => Array.from(row.children, (cell) => converter.turndown(cell.innerHTML));
  return converter
    .remove(["script", "style", "title"])
    .addRule("table", {
      filter: "table",
      replacement: (_, table) => `\n\n${markdownTable(Array.from((table as DomElement).rows, cellsOf))}\n\n`,
    })
    .addRule("image", {
      filter: "img",
      replacement: (_, image) => `[${["image", (image as DomElement).getAttribute("alt")].filter(Boolean).join(": ")}]`,
    })
    .turndown(html);
}
