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

/** Bun's parser passes only strings from child to parent, so a block goes up as its number between NULs. */
class NodeStore {
  readonly #held: { node: MarkdownNode; depth: number }[] = [];

  leaf(node: MarkdownNode, depth = 0): string {
    return `\0${this.#held.push({ node, depth }) - 1}\0`;
  }

  parent(content: string, make: (children: MarkdownNode[]) => MarkdownNode): string {
    const children = this.#collect(content);
    const depth = children.reduce((deepest, child) => Math.max(deepest, child.depth), 0);
    return depth >= MAX_DEPTH ? content : this.leaf(make(children.map(({ node }) => node)), depth + 1);
  }

  nodesIn(content: string): MarkdownNode[] {
    return this.#collect(content).map(({ node }) => node);
  }

  #collect(content: string): { node: MarkdownNode; depth: number }[] {
    return content.split("\0").flatMap((part, place) => {
      if (place % 2 === 1) return this.#held[Number(part)] ?? [];
      return part === "" ? [] : { node: { type: "text", text: part }, depth: 0 };
    });
  }
}

/** Parses sanitised Markdown. */
export function parseMarkdown(source: string, theme: Theme): MarkdownNode[] {
  const store = new NodeStore();
  const callbacks = { ...blockBuilders(store), ...inlineStyles(source, theme) };
  // The parser also strikes through between single tildes, which would turn `10~20 or 30~40` into `1020 or 3040`.
  return store.nodesIn(Bun.markdown.render(source, callbacks, { ...OPTIONS, strikethrough: source.includes("~~") }));
}

function blockBuilders(store: NodeStore): Bun.markdown.RenderCallbacks {
  const group = (type: "quote" | "list" | "table" | "row") => (content: string) =>
    store.parent(content, (children) => ({ type, children }));
  const cell = (text: string, meta?: { align?: string }): string =>
    store.leaf({ type: "cell", align: meta?.align, text });
  return {
    paragraph: (text) => store.leaf({ type: "paragraph", text }),
    heading: (text, { level }) => store.leaf({ type: "heading", level, text }),
    code: (text, meta) => store.leaf({ type: "code", language: meta?.language, text: text.replace(/\n$/, "") }),
    hr: () => store.leaf({ type: "rule" }),
    listItem: (content, meta) =>
      store.parent(content, (children) => ({ type: "item", marker: markerOf(meta), children })),
    blockquote: group("quote"),
    list: group("list"),
    table: group("table"),
    tr: group("row"),
    th: cell,
    td: cell,
  };
}

function markerOf({ ordered, start = 1, index, depth, checked }: Bun.markdown.ListItemMeta): string {
  const tick = checked ? "☑ " : "☐ ";
  const box = checked === undefined ? "" : tick;
  if (ordered) return `${start + index}. ${box}`;
  return box || (depth % 2 === 0 ? "• " : "◦ ");
}

function inlineStyles(source: string, theme: Theme): Bun.markdown.RenderCallbacks {
  // The address is always shown, so a link cannot claim to lead somewhere else.
  const link = (label: string, address: string): string => {
    const url = URL.parse(address);
    const shown = theme.fg("mdLink", theme.underline(label || address));
    const text = url && LINKABLE.test(url.protocol) ? `\x1b]8;;${url.href}\x07${shown}${END_LINK}` : shown;
    const implied = label === "" || address === "" || Bun.stripANSI(label) === address;
    return implied ? text : `${text} ${theme.fg("mdLinkUrl", `(${address})`)}`;
  };
  // `__init__` is a name far more often than it is emphasis.
  const isDunder = (text: string): boolean => /^[a-z_]+$/i.test(text) && source.includes(`__${text}__`);
  return {
    // An entity such as &#27; has only now become a control character.
    text: sanitize,
    strong: (text) => (isDunder(text) ? `__${text}__` : theme.bold(text)),
    emphasis: (text) => theme.italic(text),
    strikethrough: (text) => theme.strikethrough(text),
    codespan: (text) => (theme.getColorMode() === "none" ? `\`${text}\`` : theme.fg("mdCode", text)),
    link: (label, { href }) => link(label, href),
    image: (label, { src }) => link(`[image${label && `: ${label}`}]`, src.startsWith("data:") ? "" : src),
  };
}
