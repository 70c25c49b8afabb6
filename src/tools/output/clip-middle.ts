import { cutToBytes, formatSize } from "./truncate.ts";

/** Text within `maxBytes`, by leaving out its middle. The gap names the file to which `save` wrote the whole. */
export async function clipMiddle(
  text: string,
  maxBytes: number,
  save: (whole: string) => Promise<string | undefined>,
): Promise<string> {
  const excess = Buffer.byteLength(text) - maxBytes;
  if (excess <= 0) return text;
  const path = await save(text);
  const gap = `[… ${formatSize(excess)} left out.${path ? ` Full output: ${path}` : ""}]`;
  const half = Math.floor(maxBytes / 2);
  return [cutToBytes(text, half), gap, cutToBytes(text, half, "tail")].join("\n");
}
