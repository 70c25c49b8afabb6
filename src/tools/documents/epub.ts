import { htmlToMarkdown } from "./markdown.ts";
import { elementsNamed, partAt, ZipPackage } from "./zip-package.ts";

export function toMarkdown(bytes: Uint8Array): string {
  const book = new ZipPackage(bytes);
  if (book.has("META-INF/rights.xml")) throw new Error("it is copy-protected");
  const [rootFile] = elementsNamed(book.xml("META-INF/container.xml"), "rootfile");
  const manifestPart = rootFile?.attributes["full-path"] ?? "";
  const manifest = book.xml(manifestPart);
  const references = new Map(elementsNamed(manifest, "item").map(({ attributes }) => [attributes.id, attributes.href]));
  return elementsNamed(manifest, "itemref")
    .flatMap(({ attributes }) => references.get(attributes.idref) ?? [])
    .map((reference) => htmlToMarkdown(asHtml(book.bytes(partAt(manifestPart, reference)).toString())))
    .filter(Boolean)
    .join("\n\n");
}

/** To an HTML parser, XHTML's `<title/>` would never close, and would swallow the chapter. */
function asHtml(xhtml: string): string {
  return xhtml.replace(/<(title|script|style|a|span|div|p)\b([^<>]*)\/>/g, "<$1$2></$1>");
}
