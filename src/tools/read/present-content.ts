// Shows content that has no tag: images, documents, archive members and resources.

import { extname } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { textBlock } from "../../providers/messages.ts";
import type { ReadDetails } from "../details.ts";
import { documentToText, documentTypeOf } from "../documents/document-text.ts";
import { type InnerPlace, innerText, recordShown } from "../files/inner-text.ts";
import { prepareImage, sniffImageType } from "../images.ts";
import { formatSize, splitLines } from "../output/truncate.ts";
import type { Selector } from "../targets/selector.ts";
import { decodeText } from "../text/encoding.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { LinePager } from "./line-pager.ts";
import { selectParts } from "./select-parts.ts";

const CONVERTIBLE: Record<string, string> = {
  doc: "docx",
  odt: "docx",
  xls: "xlsx",
  xlsb: "xlsx",
  ods: "xlsx",
  ppt: "pptx",
  odp: "pptx",
};

export type Content = { name: string } & ({ text: string } | { bytes: Uint8Array; mimeType?: string | undefined });

interface Presentation {
  selector: Selector;
  source: ReadDetails["meta"]["source"];
  /** Where no lines are selected, show only this many and save the whole text to a file. */
  previewLines?: number | undefined;
  /** Where it lies, if write can replace it. */
  place?: InnerPlace | undefined;
}

export async function presentContent(
  content: Content,
  { selector, source, place, previewLines = Number.POSITIVE_INFINITY }: Presentation,
  session: ToolSession,
): Promise<ToolResult<ReadDetails>> {
  const { name } = content;
  if ("bytes" in content && sniffImageType(content.bytes)) return presentImage(content.bytes, name, session);
  const lines = await linesOfContent(content, session, selector.raw);
  if (!lines) throw binaryError(name);

  const page = session.newPage();
  const isPreview = !selector.ranges && !selector.names && lines.length > previewLines;
  const wanted: Selector = isPreview ? { ranges: [[1, previewLines]] } : selector;
  const shown = selector.names ? await selectParts({ name, lines }, wanted, page) : wanted;
  const truncation = shown && new LinePager(page, name, shown, { bare: selector.raw || !selector.ranges }).show(lines);
  if (isPreview) {
    const { environment } = session;
    const saved = environment.spills.save("page", environment.secrets.mask(lines.join("\n"))) ?? name;
    page.note(`[${lines.length} lines in all. Continue with ${saved}:${previewLines + 1}-]`);
  }
  const seen = place && recordShown(innerText(name, place, lines), session.snapshots, page.takeShown());
  return textResult(page.text, {
    meta: { source, sourcePath: name },
    ...(truncation && { truncation }),
    ...(seen && { snapshots: [seen] }),
  });
}

/** Text or a document as lines; undefined for anything else. */
export async function linesOfContent(
  content: Content,
  session: ToolSession,
  raw = false,
): Promise<string[] | undefined> {
  if ("text" in content) return splitLines(content.text.replaceAll("\r\n", "\n"));
  const { name, bytes, mimeType } = content;
  const type = raw ? undefined : documentTypeOf(name, mimeType);
  if (!type) return decodeText(bytes)?.lines;
  return session.documents.get(name, bytes, async () => {
    const text = await documentToText(bytes, type, name);
    return { value: splitLines(text), size: 2 * text.length };
  });
}

export function binaryError(name: string): UserError {
  const readable = CONVERTIBLE[extname(name).slice(1).toLowerCase()];
  const remedy = readable
    ? `Convert it first, for example with \`soffice --headless --convert-to ${readable}\`.`
    : "Inspect it with bash (file, xxd, strings).";
  return new UserError(`${name} is binary, and not an image or document that can be shown. ${remedy}`);
}

async function presentImage(bytes: Uint8Array, name: string, session: ToolSession): Promise<ToolResult<ReadDetails>> {
  const { image, size, original } = await prepareImage(bytes, session.environment.settings.images).catch((error) => {
    throw error instanceof UserError ? new UserError(`${name}: ${error.message}`) : error;
  });
  const scaled =
    size.width * size.height < original.width * original.height ? `, shown at ${size.width}x${size.height}` : "";
  const note = `Image ${name} (${original.width}x${original.height}, ${formatSize(bytes.length)}${scaled})`;
  return { content: [textBlock(note), image], details: { meta: { source: "image", sourcePath: name } } };
}
