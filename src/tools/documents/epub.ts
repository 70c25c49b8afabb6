import { decodeText } from "../text/encoding.ts";
import { htmlToMarkdown } from "./html.ts";
import { aside } from "./markdown.ts";
import { elementsNamed } from "./xml.ts";
import { partAt, ZipPackage } from "./zip-package.ts";

export function toMarkdown(bytes: Uint8Array): string {
  const book = new ZipPackage(bytes);
  if (book.has("META-INF/rights.xml")) throw new Error("it is copy-protected");
  const [rootFile] = elementsNamed(book.xml("META-INF/container.xml"), "rootfile");
  const manifestPart = rootFile?.attributes["full-path"] ?? "";
  const manifest = book.xml(manifestPart);
  const items = new Map(elementsNamed(manifest, "item").map(({ attributes }) => [attributes.id, attributes]));
  const isChapter = (id?: string): boolean => /html|^$/.test(items.get(id)?.["media-type"] ?? "");
  return elementsNamed(manifest, "itemref")
    .flatMap(({ attributes: { idref } }) => (isChapter(idref) ? [idref] : [idref, items.get(idref)?.fallback]))
    .map((id) => {
      const href = items.get(id)?.href;
      if (!href) return "";
      const name = partAt(manifestPart, href);
      const chapter = isChapter(id) && book.has(name) && decodeText(book.bytes(name));
      return chapter ? htmlToMarkdown(asHtml(chapter.text)) : aside("not shown", href);
    })
    .filter(Boolean)
    .join("\n\n");
}

/** To an HTML parser, XHTML's `<title/>` would never close, and would swallow the chapter. SVG's `image` is an `img`. */
function asHtml(xhtml: string): string {
  return xhtml.replace(/<image\b/g, "<img").replace(/<(?!br\b)(\w+)\b([^<>]*)\/>/g, "<$1$2></$1>");
}
