// Mammoth reads the document. What it would drop is first rewritten as text or as elements that it knows.

import mammoth from "mammoth";
import { htmlToMarkdown } from "../html.ts";
import { aside, comment } from "../markdown.ts";
import { attribute, childNamed, childrenOf, elementsNamed, isOn, localName, type XmlNode } from "../xml.ts";
import { ZipPackage } from "../zip-package.ts";
import { paragraphCounter } from "./numbering.ts";
import { Part } from "./part.ts";
import { textOf } from "./text.ts";

const TEXT_PART = /^word\/(document\d*|footnotes|endnotes)\.xml$/;
const WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";

interface MammothElement {
  numbering?: { isOrdered: boolean } | null;
  children?: MammothElement[];
}

export async function toMarkdown(bytes: Uint8Array): Promise<string> {
  const zip = new ZipPackage(bytes);
  const notes = new Set<string>();
  const file = {
    exists: (name: string): boolean => zip.has(name),
    read: async (name: string): Promise<string> =>
      TEXT_PART.test(name) ? rewritten(new Part(zip, name), notes) : zip.bytes(name).toString(),
  };
  // Mammoth's types leave out this way to hand it an open package.
  const { value: html } = await mammoth.convertToHtml({ file } as unknown as { path: string }, {
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
    transformDocument: withoutListNumbers,
  });
  return [...notes, htmlToMarkdown(html)].join("\n\n");
}

/** Mammoth would start every list at 1. The real numbers are in the text by now. */
function withoutListNumbers(element: MammothElement): MammothElement {
  if (element.numbering?.isOrdered) element.numbering = null;
  element.children?.forEach(withoutListNumbers);
  return element;
}

/** Adds to `notes` what has no place in the running text. */
function rewritten(part: Part, notes: Set<string>): string {
  for (const kind of ["header", "footer"]) {
    const texts = part.related(kind).flatMap((margin) => textOf(margin.root, margin).trim() || []);
    for (const text of texts) notes.add(aside(kind, text));
  }
  const entries = childrenOf(part.related("comments")[0]?.root);
  const comments = new Map(entries.map((entry) => [attribute(entry, "id"), entry]));
  const numberOf = paragraphCounter(part);
  const text = (content: string): XmlNode => element("t", {}, [content]);

  const rewrite = (node: XmlNode): XmlNode[] => {
    const inner = (): XmlNode[] => childrenOf(node).flatMap(rewrite);
    const name = localName(node);
    if (name === "ins" || name === "del") notes.add("[Tracked changes are shown as if accepted.]");
    if (["fldSimple", "dir", "bdo", "oMathPara"].includes(name)) return inner();
    if (name === "AlternateContent")
      return childrenOf(childNamed(node, "Fallback") ?? childNamed(node, "Choice")).flatMap(rewrite);
    const isDrawnText = name === "drawing" && elementsNamed(node, "chart", "relIds", "txbxContent").length > 0;
    if (isDrawnText || ["oMath", "object", "altChunk"].includes(name)) {
      return textOf(node, part)
        .split("\n")
        .flatMap((line) => [element("br"), text(line)])
        .slice(1);
    }
    if (name === "ruby")
      return [text(`${textOf(childNamed(node, "rubyBase"), part)}(${textOf(childNamed(node, "rt"), part)})`)];
    if (name === "commentReference") {
      const entry = comments.get(attribute(node, "id"));
      return [text(` ${comment(attribute(entry, "author"), textOf(entry, part))}`)];
    }
    if (name === "dstrike") return isOn(node) ? [element("strike")] : [];
    if (name === "strike" && !isOn(node)) return [];
    if (name === "cr" || name === "ptab") return [element("br")];
    if (name === "r" && isOn(childNamed(node, "rPr", "vanish"))) return [text("[hidden: "), ...inner(), text("]")];

    const number = name === "p" && numberOf(childNamed(node, "pPr"));
    const skipped = name === "tr" && attribute(childNamed(node, "trPr", "gridBefore"));
    const gap = skipped && element("tc", {}, [element("tcPr", {}, [element("gridSpan", { "w:val": skipped })])]);
    const lead = number ? text(`${number} `) : gap;
    return childrenOf(node).length > 0 ? [{ ...node, children: lead ? [lead, ...inner()] : inner() }] : [node];
  };
  return Bun.XML.stringify({ ...part.root, children: childrenOf(part.root).flatMap(rewrite) });
}

function element(name: string, attributes = {}, children: XmlNode["children"] = []): XmlNode {
  return { name: `w:${name}`, attributes: { "xmlns:w": WORD_NAMESPACE, ...attributes }, children };
}
