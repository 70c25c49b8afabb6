import { extname } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";

interface DocumentFormat {
  mimeType: string;
  load(): Promise<{ toMarkdown(bytes: Uint8Array): string | Promise<string> }>;
}

const OFFICE = "application/vnd.openxmlformats-officedocument";
const FORMATS = {
  pdf: { mimeType: "application/pdf", load: () => import("./pdf.ts") },
  docx: { mimeType: `${OFFICE}.wordprocessingml.document`, load: () => import("./docx.ts") },
  xlsx: { mimeType: `${OFFICE}.spreadsheetml.sheet`, load: () => import("./xlsx.ts") },
  pptx: { mimeType: `${OFFICE}.presentationml.presentation`, load: () => import("./pptx.ts") },
  epub: { mimeType: "application/epub+zip", load: () => import("./epub.ts") },
  rtf: { mimeType: "application/rtf", load: () => import("./rtf.ts") },
} satisfies Record<string, DocumentFormat>;

export type DocumentType = keyof typeof FORMATS;

/** The kind of document that a file name or a Content-Type announces, if we can convert it. */
export function documentTypeOf(name: string, mimeType?: string): DocumentType | undefined {
  const types = Object.keys(FORMATS) as DocumentType[];
  const announced = types.find((type) => mimeType?.toLowerCase().startsWith(FORMATS[type].mimeType));
  return announced ?? types.find((type) => extname(name).toLowerCase() === `.${type}`);
}

/** The document as Markdown. A broken one is a UserError that starts with `name`. */
export async function documentToText(bytes: Uint8Array, type: DocumentType, name: string): Promise<string> {
  const { toMarkdown } = await FORMATS[type].load();
  try {
    return await toMarkdown(bytes);
  } catch (error) {
    const cause = messageOf(error).replace(/\.$/, "");
    throw new UserError(
      `${name} cannot be read as ${type.toUpperCase()}: ${cause}. Export it again, or as plain text.`,
    );
  }
}
