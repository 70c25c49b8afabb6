import { prepareImage } from "../../tools/images.ts";
import { copyText } from "../../ui/terminal/clipboard.ts";

type Measure = "width" | "height" | "originalWidth" | "originalHeight";
type ResizedImage = Record<Measure, number> & { data: string; mimeType: string; wasResized: boolean };

/** The image within every provider's limits, or null if it cannot be decoded. */
export async function resizeImage(source: Uint8Array | { data: string }): Promise<ResizedImage | null> {
  const bytes = source instanceof Uint8Array ? source : Buffer.from(source.data, "base64");
  const prepared = await prepareImage(bytes).catch(() => undefined);
  if (!prepared) return null;
  const { image, size, original } = prepared;
  const before = { originalWidth: original.width, originalHeight: original.height };
  return { data: image.data, mimeType: image.mimeType, ...size, ...before, wasResized: size.width !== original.width };
}

export function copyToClipboard(text: string): Promise<void> {
  return copyText({ write: (sequence) => void (process.stdout.isTTY && process.stdout.write(sequence)) }, text);
}
