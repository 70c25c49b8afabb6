// Turns what a server sends into what a model can take.

import type { BlobResourceContents, ContentBlock } from "@modelcontextprotocol/client";
import { clipMiddle } from "atomic-agent/internal";
import {
  type ExtensionToolContext,
  formatSize,
  type InputContent,
  messageOf,
  prepareImage,
  textBlock,
} from "atomic-agent/plugin";

const MAX_TEXT_BYTES = 20 * 1024;
const MAX_IMAGES = 20;

type Save = ExtensionToolContext["saveOutput"];

/** One text block, cut in the middle if it is long, and then the images. */
export async function toModelContent(
  blocks: readonly ContentBlock[],
  server: string,
  { saveOutput: save, maskSecrets }: ExtensionToolContext,
): Promise<InputContent[]> {
  const converted = await convertBlocks(blocks, server, save);
  const text = converted.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
  const images: InputContent[] = converted.filter(({ type }) => type === "image");
  const shown = await clipMiddle(maskSecrets(text), MAX_TEXT_BYTES, (whole) => save(whole, "txt"));
  const note = textBlock(`[Only ${MAX_IMAGES} of ${images.length} images are shown.]`);
  if (images.length > MAX_IMAGES) images.splice(MAX_IMAGES, Infinity, note);
  return shown ? [textBlock(shown), ...images] : images;
}

export function convertBlocks(blocks: readonly ContentBlock[], server: string, save?: Save): Promise<InputContent[]> {
  return Promise.all(blocks.map((block) => convert(block, server, save)));
}

function convert(block: ContentBlock, server: string, save?: Save): InputContent | Promise<InputContent> {
  switch (block.type) {
    case "text":
      return textBlock(block.text);
    case "image":
    case "audio":
      return convertBinary({ blob: block.data, mimeType: block.mimeType }, save);
    case "resource":
      return "text" in block.resource ? textBlock(block.resource.text) : convertBinary(block.resource, save);
    case "resource_link": {
      const call = JSON.stringify({ server, uri: block.uri });
      return textBlock(`[Resource ${block.title ?? block.name}; open it with read_mcp_resource ${call}]`);
    }
  }
}

async function convertBinary(
  { blob, mimeType = "application/octet-stream" }: Pick<BlobResourceContents, "blob" | "mimeType">,
  save?: Save,
): Promise<InputContent> {
  const bytes = Buffer.from(blob, "base64");
  if (/^text\/|[/+](json|xml)\b/.test(mimeType)) return textBlock(bytes.toString());
  if (mimeType.startsWith("image/")) {
    return prepareImage(bytes).then(
      ({ image }) => image,
      (error) => textBlock(`[${messageOf(error)}]`),
    );
  }
  const path = await save?.(bytes, /\/([a-z\d]{1,5})$/.exec(mimeType)?.[1] ?? "bin");
  return textBlock(`[${formatSize(bytes.length)} of ${mimeType}, ${path ? `saved to ${path}` : "left out"}]`);
}
