import { fileURLToPath } from "node:url";
import type * as acp from "@agentclientprotocol/sdk";
import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import type { ImageContent } from "../../../providers/messages.ts";

/** An editor's prompt as ours. A mention keeps its place in the sentence, and the text that it stands for follows. */
export function promptOf(
  blocks: readonly acp.ContentBlock[],
  secrets: SecretMasker,
): { text: string; images: ImageContent[] } {
  const sentence: string[] = [];
  const attachments: string[] = [];
  const images: ImageContent[] = [];
  for (const block of blocks) {
    if (block.type === "text") sentence.push(block.text);
    else if (block.type === "image") images.push({ type: "image", data: block.data, mimeType: block.mimeType });
    else if (block.type === "resource_link") sentence.push(nameOf(block.uri));
    else if (block.type === "resource") {
      const { resource } = block;
      const name = nameOf(resource.uri);
      sentence.push(name);
      if ("text" in resource) {
        const text = secrets.maskFile({ realPath: name.replace(/#[^/]*$/, ""), text: resource.text });
        attachments.push(`<file name=${JSON.stringify(name)}>\n${text}\n</file>`);
      } else if (resource.mimeType?.startsWith("image/"))
        images.push({ type: "image", data: resource.blob, mimeType: resource.mimeType });
    }
  }
  const spaced = sentence.reduce(
    (text, part) => (/\S$/.test(text) && /^[^\s,.;:?!)]/.test(part) ? `${text} ${part}` : text + part),
    "",
  );
  return { text: [spaced, ...attachments].join("\n\n"), images };
}

function nameOf(uri: string): string {
  const url = URL.parse(uri);
  return url?.protocol === "file:" && !url.host ? fileURLToPath(url) + url.hash : uri;
}
