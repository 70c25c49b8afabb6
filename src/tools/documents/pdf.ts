import { extractText, getDocumentProxy } from "unpdf";

export async function toMarkdown(bytes: Uint8Array): Promise<string> {
  // The library takes over the buffer that it is given, and prints warnings unless told not to.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const { text: pages } = await extractText(pdf);
    if (pages.every((page) => !page.trim())) throw new Error("it holds no text, so it is probably a scan");
    return pages.map((page, index) => `## Page ${index + 1}\n\n${page.trim()}\n`).join("\n");
  } finally {
    await pdf.loadingTask.destroy();
  }
}
