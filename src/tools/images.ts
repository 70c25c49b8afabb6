// Makes an image safe to put in history, where one that a provider refuses would fail every later request.

import { messageOf, UserError } from "../platform/errors.ts";
import type { ImageContent } from "../providers/messages.ts";
import { formatSize } from "./output/truncate.ts";

/** The strictest limits among providers: 2,000 pixels in a request with many images, and 5 MB as base64. */
const MAX_EDGE = 2_000;
const MAX_EDGE_UNRESIZED = 8_000;
const MAX_BYTES = 3.5 * 1024 ** 2;
const JPEG_QUALITIES = [85, 60, 35];

const SIGNATURES: [mimeType: string, start: RegExp][] = [
  ["image/png", /^\x89PNG\r\n\x1a\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a.{4}.*[\0-\x08\x80-\xff]/s],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["image/bmp", /^BM.{4}\0{4}/s],
];

interface Size {
  width: number;
  height: number;
}

export interface PreparedImage {
  image: ImageContent;
  size: Size;
  original: Size;
}

/** The image type that the first bytes announce. File names are not believed. */
export function sniffImageType(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 32));
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** The image within every provider's limits. One that is broken, or too big with `autoResize` off, is a UserError. */
export async function prepareImage(bytes: Uint8Array, { autoResize = true } = {}): Promise<PreparedImage> {
  const mimeType = sniffImageType(bytes);
  const original = await decodedSize(bytes);
  const edge = Math.max(original.width, original.height);
  const fits = bytes.length <= MAX_BYTES && edge <= (autoResize ? MAX_EDGE : MAX_EDGE_UNRESIZED);
  if (fits && mimeType && mimeType !== "image/bmp") {
    return { image: contentOf(bytes, mimeType), size: original, original };
  }
  if (!fits && !autoResize) {
    throw new UserError(
      `The image (${original.width}x${original.height}, ${formatSize(bytes.length)}) is over the providers' limits. ` +
        "Shrink it, or turn on the images.autoResize setting.",
    );
  }
  return { ...(await shrink(bytes, fits ? edge : MAX_EDGE, mimeType === "image/jpeg")), original };
}

/** Decodes every pixel, since a sound header can sit on a truncated body. */
async function decodedSize(bytes: Uint8Array): Promise<Size> {
  try {
    const { width, height } = await new Bun.Image(bytes).metadata();
    await new Bun.Image(bytes).resize(1, 1).png().bytes();
    return { width, height };
  } catch (error) {
    throw new UserError(`The image cannot be decoded (${messageOf(error)}). Save it again as PNG or JPEG.`);
  }
}

async function shrink(bytes: Uint8Array, edge: number, isPhoto: boolean): Promise<Omit<PreparedImage, "original">> {
  for (const quality of isPhoto ? JPEG_QUALITIES : ["lossless" as const, ...JPEG_QUALITIES]) {
    const resized = new Bun.Image(bytes).resize(edge, edge, { fit: "inside", withoutEnlargement: true });
    const encoded = await (quality === "lossless" ? resized.png() : resized.jpeg({ quality })).bytes();
    if (encoded.length > MAX_BYTES) continue;
    const image = contentOf(encoded, quality === "lossless" ? "image/png" : "image/jpeg");
    return { image, size: { width: resized.width, height: resized.height } };
  }
  return shrink(bytes, Math.floor(edge / 2), true);
}

function contentOf(bytes: Uint8Array, mimeType: string): ImageContent {
  return { type: "image", data: bytes.toBase64(), mimeType };
}
