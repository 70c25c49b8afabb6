import { extname } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";

interface DocumentFormat {
  mimeType: string;
  /** The extensions of its templates and of its files with macros. */
  variants?: string[];
  load(): Promise<{ toMarkdown(bytes: Uint8Array): string | Promise<string> }>;
}

const OFFICE = "application/vnd.openxmlformats-officedocument";
const FORMATS = {
  pdf: { mimeType: "application/pdf", load: () => import("./pdf.ts") },
  docx: {
    mimeType: `${OFFICE}.wordprocessingml.document`,
    variants: ["docm", "dotx", "dotm"],
    load: () => import("./office/docx.ts"),
  },
  xlsx: {
    mimeType: `${OFFICE}.spreadsheetml.sheet`,
    variants: ["xlsm", "xltx", "xltm"],
    load: () => import("./office/xlsx.ts"),
  },
  pptx: {
    mimeType: `${OFFICE}.presentationml.presentation`,
    variants: ["pptm", "potx", "potm", "ppsx", "ppsm"],
    load: () => import("./office/pptx.ts"),
  },
  epub: { mimeType: "application/epub+zip", load: () => import("./epub.ts") },
  rtf: { mimeType: "application/rtf", load: () => import("./rtf.ts") },
} satisfies Record<string, DocumentFormat>;

export type DocumentType = keyof typeof FORMATS;

/** The kind of document that a file name or a Content-Type announces, if we can convert it. */
export function documentTypeOf(name: string, mimeType?: string): DocumentType | undefined {
  const types = Object.keys(FORMATS) as DocumentType[];
  const announced = types.find((type) => mimeType?.toLowerCase().startsWith(FORMATS[type].mimeType));
  const extension = extname(name).slice(1).toLowerCase();
  const formats: Record<DocumentType, DocumentFormat> = FORMATS;
  return announced ?? types.find((type) => type === extension || formats[type].variants?.includes(extension));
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
