import { highlightCode } from "../code/highlight.ts";
import { BLANK_LINE, type Line, spaced, withGutter, withMarker } from "../text/line.ts";
import { textWidth } from "../text/width.ts";
import { wrapLines } from "../text/wrap.ts";
import type { Theme } from "../theme/theme.ts";
import type { MarkdownNode } from "./parse.ts";
import { type Cell, layOutTable } from "./table.ts";

export interface MarkdownStyle {
  theme: Theme;
  /** What code is set in by. Its first cell is drawn as a rule. */
  codeIndent: string;
  /** Paints ordinary text. */
  prose(text: string): string;
}

const MAX_RULE_WIDTH = 80;

export function layOutNodes(nodes: readonly MarkdownNode[], width: number, style: MarkdownStyle): Line[] {
  const groups = nodes.map((node) => layOutNode(node, width, style));
  // Bare text is the mark of a tight list item, in which nothing is spaced.
  return nodes[0]?.type === "text" ? groups.flat() : spaced(groups);
}

export function layOutCode(code: string, language: string | undefined, width: number, style: MarkdownStyle): Line[] {
  const { theme, codeIndent } = style;
  const gutter = codeIndent && theme.fg("mdCodeBlockBorder", "│") + " ".repeat(codeIndent.length - 1);
  const lines = highlightCode(code, language, theme).flatMap((line) => wrapLines(line, width - codeIndent.length));
  return withGutter(lines, gutter, gutter);
}

function layOutNode(node: MarkdownNode, width: number, style: MarkdownStyle): Line[] {
  const { theme } = style;
  switch (node.type) {
    case "text":
    case "paragraph":
    case "cell":
      return wrapLines(style.prose(node.text), width);
    case "heading": {
      const bold = theme.bold(node.level === 1 ? theme.underline(node.text) : node.text);
      return wrapLines(node.level <= 3 ? theme.fg("mdHeading", bold) : style.prose(bold), width);
    }
    case "code":
      return layOutCode(node.text, node.language, width, style);
    case "rule":
      return [{ text: theme.fg("mdHr", "─".repeat(Math.max(1, Math.min(width, MAX_RULE_WIDTH)))) }];
    case "quote": {
      const bar = theme.fg("mdQuoteBorder", "▎ ");
      const prose = (text: string): string => theme.fg("mdQuote", theme.italic(text));
      return withGutter(layOutNodes(node.children, width - 2, { ...style, prose }), bar, bar);
    }
    case "list": {
      const items = node.children.map((item) => layOutNode(item, width, style));
      return node.children.some(isLooseItem) ? spaced(items) : items.flat();
    }
    case "item": {
      const lines = layOutNodes(node.children, width - textWidth(node.marker), style);
      return withMarker(lines.length > 0 ? lines : [BLANK_LINE], theme.fg("mdListBullet", node.marker));
    }
    case "table":
      return layOutTable(
        node.children.map((row) => cellsOf(row, style)),
        width,
        theme,
      );
    case "row":
      return layOutNodes(node.children, width, style);
  }
}

function isLooseItem(node: MarkdownNode): boolean {
  return node.type === "item" && node.children[0]?.type === "paragraph";
}

function cellsOf(row: MarkdownNode, style: MarkdownStyle): Cell[] {
  const cells = row.type === "row" ? row.children.filter((node) => node.type === "cell") : [];
  return cells.map(({ text, align }) => ({ text: style.prose(text.replace(/<br ?\/?>/gi, "\n")), align }));
}
