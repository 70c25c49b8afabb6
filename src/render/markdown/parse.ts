import { sanitize } from "../sanitize.ts";
import { END_LINK } from "../text/open-styles.ts";
import type { Theme } from "../theme/theme.ts";

/** A block of Markdown. Its inline text is already styled; only its layout still depends on the width. */
export type MarkdownNode =
  | { type: "text" | "paragraph"; text: string }
  | { type: "heading"; level: number; text: string }
  | { type: "code"; language: string | undefined; text: string }
  | { type: "rule" }
  | { type: "cell"; align: string | undefined; text: string }
  | { type: "item"; marker: string; children: MarkdownNode[] }
  | { type: "quote" | "list" | "table" | "row"; children: MarkdownNode[] };

/** Quotes and lists nested deeper than this are drawn as text at the deepest level. */
const MAX_DEPTH = 24;
const LINKABLE = /^(https?|mailto|file):$/;
const OPTIONS = { noHtmlBlocks: true, noHtmlSpans: true, autolinks: { url: true } };

/** Parses sanitised Markdown. */
export function parseMarkdown(source: string, theme: Theme): MarkdownNode[] {
  // Bun's parser passes strings from child to parent, so a block goes up as its number between two NULs.
  const nodes: MarkdownNode[] = [];
  const depths: number[] = [];
  const leaf = (node: MarkdownNode, depth = 0): string => {
    depths.push(depth);
    return `\0${nodes.push(node) - 1}\0`;
  };
  const childrenOf = (content: string): MarkdownNode[] =>
    content.split("\0").flatMap((part, place) => {
      if (place % 2 === 1) return nodes[Number(part)] ?? [];
      return part === "" ? [] : { type: "text", text: part };
    });
  const parent = (content: string, make: (children: MarkdownNode[]) => MarkdownNode): string => {
    const numbers = content.split("\0").filter((_, place) => place % 2 === 1);
    const depth = numbers.reduce((deepest, number) => Math.max(deepest, depths[Number(number)] ?? 0), 0);
    return depth >= MAX_DEPTH ? content : leaf(make(childrenOf(content)), depth + 1);
  };
  const group = (type: "quote" | "list" | "table" | "row") => (content: string) =>
    parent(content, (children) => ({ type, children }));
  const cell = (text: string, meta?: { align?: string }): string => leaf({ type: "cell", align: meta?.align, text });

  const blocks: Bun.markdown.RenderCallbacks = {
    paragraph: (text) => leaf({ type: "paragraph", text }),
    heading: (text, { level }) => leaf({ type: "heading", level, text }),
    code: (text, meta) => leaf({ type: "code", language: meta?.language, text: text.replace(/\n$/, "") }),
    hr: () => leaf({ type: "rule" }),
    listItem: (content, meta) => parent(content, (children) => ({ type: "item", marker: markerOf(meta), children })),
    blockquote: group("quote"),
    list: group("list"),
    table: group("table"),
    tr: group("row"),
    th: cell,
    td: cell,
  };
  return childrenOf(Bun.markdown.render(source, { ...blocks, ...inlineStyles(theme) }, OPTIONS));
}

function markerOf({ ordered, start = 1, index, depth, checked }: Bun.markdown.ListItemMeta): string {
  const box = checked === undefined ? "" : checked ? "☑ " : "☐ ";
  if (ordered) return `${start + index}. ${box}`;
  return box || (depth % 2 === 0 ? "• " : "◦ ");
}

function inlineStyles(theme: Theme): Bun.markdown.RenderCallbacks {
  // The address is always shown, so a link cannot claim to lead somewhere else.
  const link = (label: string, address: string): string => {
    const url = URL.parse(address);
    const shown = theme.fg("mdLink", theme.underline(label || address));
    const text = url && LINKABLE.test(url.protocol) ? `\x1b]8;;${url.href}\x07${shown}${END_LINK}` : shown;
    const implied = label === "" || address === "" || Bun.stripANSI(label) === address;
    return implied ? text : `${text} ${theme.fg("mdLinkUrl", `(${address})`)}`;
  };
  return {
    // An entity such as &#27; has only now become a control character.
    text: sanitize,
    strong: (text) => theme.bold(text),
    emphasis: (text) => theme.italic(text),
    strikethrough: (text) => theme.strikethrough(text),
    codespan: (text) => (theme.getColorMode() === "none" ? `\`${text}\`` : theme.fg("mdCode", text)),
    link: (label, { href }) => link(label, href),
    image: (label, { src }) => link(`[image${label && `: ${label}`}]`, src.startsWith("data:") ? "" : src),
  };
}
