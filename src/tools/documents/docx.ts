import mammoth from "mammoth";
import { htmlToMarkdown } from "./markdown.ts";
import { ZipPackage } from "./zip-package.ts";

export async function toMarkdown(bytes: Uint8Array): Promise<string> {
  new ZipPackage(bytes).verify();
  const convertImage = mammoth.images.imgElement(async () => ({ src: "" }));
  const { value: html } = await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, { convertImage });
  return htmlToMarkdown(html);
}
