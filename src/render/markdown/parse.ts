import { highlightCode } from "../code/highlight.ts";
import { sanitize } from "../sanitize.ts";
import { BLANK_LINE, type Line, spaced, withGutter, withMarker } from "../text/line.ts";
import { END_LINK } from "../text/open-styles.ts";
import { textWidth } from "../text/width.ts";
import { wrapLines } from "../text/wrap.ts";
import type { Paint, Theme } from "../theme/theme.ts";
import { type Cell, layOutTable } from "./table.ts";

export interface MarkdownStyle {
  theme: Theme;
  /** How many cells code is set in by. The first is drawn as a rule. */
  codeIndent: number;
  /** Paints ordinary text. */
  prose: Paint;
}

/** A parsed block. Its inline text is already styled, but its width is known only once its parents are parsed. */
interface MarkdownNode {
  layOut(width: number, prose: Paint): Line[];
  /** A list item is tight if it starts with bare text, and loose if with a paragraph. */
  spacing?: "tight" | "loose" | undefined;
  depth?: number;
}

/** Quotes and lists nested deeper than this are drawn as text at the deepest level. */
const MAX_DEPTH = 24;
const MAX_RULE_WIDTH = 80;
const LINKABLE = /^(https?|mailto|file):$/;
const OPTIONS = { noHtmlBlocks: true, noHtmlSpans: true, autolinks: { url: true } };
/** The parser also strikes through between single tildes, which would turn `10~20 or 30~40` into `1020 or 3040`. */
const WITHOUT_STRIKETHROUGH = { ...OPTIONS, strikethrough: false };

/** Turns sanitised Markdown into rows. */
export class MarkdownParser {
  private readonly callbacks: Bun.markdown.RenderCallbacks;
  /** Bun's parser passes only strings from child to parent, so a block goes up as its index here, between NULs. */
  private nodes: MarkdownNode[] = [];
  private source = "";

  constructor(private readonly style: MarkdownStyle) {
    this.callbacks = { ...this.blocks(), ...this.spans() };
  }

  /** Undefined if the source holds no block. */
  layOut(source: string, width: number): Line[] | undefined {
    this.source = source;
    this.nodes = [];
    // An entity such as &#27; becomes a control character only when it is parsed.
    this.callbacks.text = source.includes("&") ? sanitize : undefined;
    const parsed = Bun.markdown.render(source, this.callbacks, source.includes("~~") ? OPTIONS : WITHOUT_STRIKETHROUGH);
    return parsed === "" ? undefined : stack(this.nodesIn(parsed), width, this.style.prose);
  }

  private add(node: MarkdownNode): string {
    return `\0${this.nodes.push(node) - 1}\0`;
  }

  private addParent(content: string, make: (children: MarkdownNode[]) => MarkdownNode): string {
    const children = this.nodesIn(content);
    const node = make(children);
    node.depth = 1 + children.reduce((deepest, { depth = 0 }) => Math.max(deepest, depth), 0);
    return node.depth > MAX_DEPTH ? content : this.add(node);
  }

  private nodesIn(content: string): MarkdownNode[] {
    const nodes: MarkdownNode[] = [];
    const parts = content.split("\0");
    for (let place = 0; place < parts.length; place += 2) {
      const [text, index] = [parts[place], parts[place + 1]];
      const node = index && this.nodes[Number(index)];
      if (text) nodes.push(textNode(text, "tight"));
      if (node) nodes.push(node);
    }
    return nodes;
  }

  private blocks(): Bun.markdown.RenderCallbacks {
    const { theme, codeIndent } = this.style;
    // Tables do not nest, so their cells are simply gathered until the row, and then the table, ends.
    const cells: Cell[] = [];
    const rows: Cell[][] = [];
    const cell = (text: string, meta?: { align?: string }): undefined =>
      void cells.push({ text: text.replace(/<br ?\/?>/gi, "\n"), align: meta?.align });
    const quoted: Paint = (text) => theme.fg("mdQuote", theme.italic(text));
    return {
      paragraph: (text) => this.add(textNode(text, "loose")),
      heading: (text, { level }) => {
        const bold = theme.bold(level === 1 ? theme.underline(text) : text);
        return this.add({
          layOut: (width, prose) => wrapLines(level <= 3 ? theme.fg("mdHeading", bold) : prose(bold), width),
        });
      },
      code: (text, meta) =>
        this.add({ layOut: (width) => layOutCode(text, meta?.language, width - codeIndent, this.style) }),
      hr: () => this.add({ layOut: (width) => [{ text: theme.fg("mdHr", rule(width)) }] }),
      blockquote: (content) => {
        const bar = theme.fg("mdQuoteBorder", "▎ ");
        return this.addParent(content, (children) => ({
          layOut: (width) => withGutter(stack(children, width - 2, quoted), bar, bar),
        }));
      },
      list: (content) => this.addParent(content, listNode),
      listItem: (content, meta) => this.addParent(content, (children) => itemNode(children, markerOf(meta), theme)),
      th: cell,
      td: cell,
      tr: () => void rows.push(cells.splice(0)),
      table: () => {
        const table = rows.splice(0);
        return this.add({ layOut: (width, prose) => layOutTable(table, width, theme, prose) });
      },
    };
  }

  private spans(): Bun.markdown.RenderCallbacks {
    const { theme } = this.style;
    // `__init__` is a name far more often than it is emphasis.
    const isDunder = (text: string): boolean => this.source.includes(`__${text}__`) && /^[a-z_]+$/i.test(text);
    return {
      strong: (text) => (isDunder(text) ? `__${text}__` : theme.bold(text)),
      emphasis: (text) => theme.italic(text),
      strikethrough: (text) => theme.strikethrough(text),
      codespan: (text) => (theme.getColorMode() === "none" ? `\`${text}\`` : theme.fg("mdCode", text)),
      link: (label, { href }) => link(label, href, theme),
      image: (label, { src }) => link(`[image${label && `: ${label}`}]`, src.startsWith("data:") ? "" : src, theme),
    };
  }
}

/** `width` is that of the code itself, which comes after `gutter` and the style's indent. */
export function layOutCode(
  code: string,
  language: string | undefined,
  width: number,
  { theme, codeIndent }: MarkdownStyle,
  gutter = "",
): Line[] {
  const margin = gutter + (codeIndent > 0 ? theme.fg("mdCodeBlockBorder", "│") + " ".repeat(codeIndent - 1) : "");
  const lines = highlightCode(code.replace(/\n$/, ""), language, theme).flatMap((line) => wrapLines(line, width));
  return withGutter(lines, margin, margin);
}

function stack(nodes: readonly MarkdownNode[], width: number, prose: Paint): Line[] {
  if (nodes.length === 1) return nodes[0]?.layOut(width, prose) ?? [];
  const groups = nodes.map((node) => node.layOut(width, prose));
  return nodes[0]?.spacing === "tight" ? groups.flat() : spaced(groups);
}

function textNode(text: string, spacing: MarkdownNode["spacing"]): MarkdownNode {
  return { spacing, layOut: (width, prose) => wrapLines(prose(text), width) };
}

function listNode(items: MarkdownNode[]): MarkdownNode {
  return {
    layOut(width, prose) {
      const groups = items.map((item) => item.layOut(width, prose));
      return items.some(({ spacing }) => spacing === "loose") ? spaced(groups) : groups.flat();
    },
  };
}

function itemNode(children: MarkdownNode[], marker: string, theme: Theme): MarkdownNode {
  return {
    spacing: children[0]?.spacing,
    layOut(width, prose) {
      const lines = stack(children, width - textWidth(marker), prose);
      return withMarker(lines.length > 0 ? lines : [BLANK_LINE], theme.fg("mdListBullet", marker));
    },
  };
}

function markerOf({ ordered, start = 1, index, depth, checked }: Bun.markdown.ListItemMeta): string {
  const tick = checked ? "☑ " : "☐ ";
  const box = checked === undefined ? "" : tick;
  if (ordered) return `${start + index}. ${box}`;
  return box || (depth % 2 === 0 ? "• " : "◦ ");
}

function rule(width: number): string {
  return "─".repeat(Math.max(1, Math.min(width, MAX_RULE_WIDTH)));
}

/** The address is always shown, so a link cannot claim to lead somewhere else. */
function link(label: string, address: string, theme: Theme): string {
  const url = URL.parse(address);
  const shown = theme.fg("mdLink", theme.underline(label || address));
  const text = url && LINKABLE.test(url.protocol) ? `\x1b]8;;${url.href}\x07${shown}${END_LINK}` : shown;
  const implied = label === "" || address === "" || Bun.stripANSI(label) === address;
  return implied ? text : `${text} ${theme.fg("mdLinkUrl", `(${address})`)}`;
}
