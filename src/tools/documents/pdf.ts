import { getDocumentProxy } from "unpdf";
// The `cmaps` folder of pdfjs-dist 6.5.438: Adobe's tables for Chinese, Japanese and Korean fonts. unpdf has none.
import cmapsPath from "./cmaps.zip" with { type: "file" };
import { aside, comment, type Mark, marked } from "./markdown.ts";
import { type Page, strikeMarker, type TextItem } from "./pdf-strikes.ts";
import { ZipPackage } from "./zip-package.ts";

/** The little that is used here of an annotation, which PDF.js gives no type. */
interface Annotation {
  subtype: string;
  url?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  titleObj?: { str: string };
  contentsObj?: { str: string };
}

const POINTS_PER_COLUMN = 5;

class BundledData {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    return new Uint8Array(new ZipPackage(await Bun.file(cmapsPath).bytes()).bytes(filename));
  }
}

export async function toMarkdown(bytes: Uint8Array): Promise<string> {
  // The library takes over the buffer that it is given, and prints warnings unless told not to.
  // Pictures are not shown, so none is decoded.
  const options = { verbosity: 0, BinaryDataFactory: BundledData, useWorkerFetch: false, maxImageSize: 1 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options);
  try {
    const pages = await Promise.all(
      Array.from({ length: pdf.numPages }, (_, at) => pdf.getPage(at + 1).then(pageText)),
    );
    if (!pages.some(Boolean)) throw new Error("it holds no text, so it is probably a scan");
    const { info } = await pdf.getMetadata();
    const hasXfa = "IsXFAPresent" in info && info.IsXFAPresent;
    return [
      `[Text only. Not shown: pictures, ${hasXfa ? "XFA form fields, " : ""}attachments, and lines such as table rules.]`,
      ...pages.map(
        (page, at) => `## Page ${at + 1}\n\n${page || "[No text. The page is blank, a picture or a scan.]"}`,
      ),
    ].join("\n\n");
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function pageText(page: Page): Promise<string> {
  const { items } = await page.getTextContent();
  const pieces = items.filter((item) => "str" in item);
  const margin = pieces.reduce((left, { transform }) => Math.min(left, transform[4]), Number.POSITIVE_INFINITY);
  const withStrikes = await strikeMarker(page, pieces);
  let [text, line] = ["", ""];
  let base: TextItem | undefined;
  for (const item of pieces) {
    // Text after a wide gap keeps its place in the line, so that an empty cell of a table shifts no column.
    const isApart = !base || item.transform[4] - base.transform[4] - base.width > 2 * POINTS_PER_COLUMN;
    if (isApart && item.str.trim()) line = line.padEnd(Math.min(200, (item.transform[4] - margin) / POINTS_PER_COLUMN));
    const mark = base && positionOf(item, base);
    if (!mark && item.str.trim()) base = item;
    line += marked(withStrikes(item), mark);
    if (item.hasEOL) [text, line, base] = [`${text}${line}\n`, "", undefined];
  }
  // A font with no table of its characters yields its own glyph numbers.
  const readable = (text + line).replace(/[\0-\x08\x0e-\x1f]+/g, "[unreadable font]").trimEnd();
  const annotations: Annotation[] = await page.getAnnotations();
  return [readable, ...new Set(annotations.map(annotationText))].filter(Boolean).join("\n");
}

/** Smaller text off the baseline of the text before it. */
function positionOf(item: TextItem, base: TextItem): Mark | undefined {
  const isUpright = item.transform[1] === 0;
  const rise = (item.transform[5] - base.transform[5]) / base.height;
  if (!isUpright || item.height > 0.9 * base.height || Math.abs(rise) < 0.05 || Math.abs(rise) > 0.7) return undefined;
  return rise > 0 ? "sup" : "sub";
}

function annotationText(annotation: Annotation): string {
  const { subtype, url, fieldName, alternativeText, fieldValue, titleObj, contentsObj } = annotation;
  if (subtype === "Widget") return aside(`form field ${alternativeText || fieldName}`, [fieldValue].flat().join(", "));
  if (subtype === "Link") return url ? aside("link", url) : "";
  if (subtype === "StrikeOut") return aside("a reviewer struck out some of this page", contentsObj?.str);
  return contentsObj?.str ? comment(titleObj?.str, contentsObj.str) : "";
}
