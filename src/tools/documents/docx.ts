import mammoth from "mammoth";
import { htmlToMarkdown } from "./markdown.ts";
import { ZipPackage } from "./zip-package.ts";

export async function toMarkdown(bytes: Uint8Array): Promise<string> {
  const document = new ZipPackage(bytes);
  if (!Array.from(document.parts(), ([name]) => name).includes("[Content_Types].xml"))
    throw new Error("it is some other zip file");
  const convertImage = mammoth.images.imgElement(async () => ({ src: "" }));
  const { value: html } = await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, { convertImage });
  return htmlToMarkdown(html);
}
