// Fits the images of a repaired history to one model. An image that it refuses would fail every later request.

import { blocksOf, type ImageContent, type InputContent, imagesOf, type Message, textBlock } from "../messages.ts";
import type { Model } from "../model.ts";
import { LARGEST_IMAGE } from "./repair-content.ts";

/** Who is known to take each format beside PNG and JPEG, by model id. OpenAI refuses a GIF if it is animated. */
const TAKEN_BY: Record<string, RegExp> = { "image/gif": /claude/i, "image/webp": /claude|gemini|gpt-\d/i };
const REFUSED = textBlock("(An image was left out: the provider refused it.)");

export class ImageGate {
  /** Hashes of the images that the model has refused. */
  readonly #refused = new Set<number | bigint>();
  readonly #fitted = new WeakMap<ImageContent, InputContent>();

  /** Converts the formats that the model does not take, and puts a note in the place of what it has refused. */
  async fit(messages: readonly Message[], model: Model): Promise<readonly Message[]> {
    const fitBlock = async (block: InputContent): Promise<InputContent> => {
      if (block.type === "text") return block;
      const isTaken = TAKEN_BY[block.mimeType]?.test(model.id) ?? true;
      const fitted = isTaken
        ? block
        : (this.#fitted.get(block) ?? this.#fitted.getOrInsert(block, await convert(block)));
      return fitted.type === "image" && this.#refused.size > 0 && this.#refused.has(Bun.hash(fitted.data))
        ? REFUSED
        : fitted;
    };
    return Promise.all(
      messages.map(async (message) =>
        message.role === "assistant" || !hasImage(message)
          ? message
          : { ...message, content: await Promise.all(blocksOf(message.content).map(fitBlock)) },
      ),
    );
  }

  /**
   * Leaves some of the images in `sent` out from now on. A server seldom says which one it means, so the first to go
   * are the newest, which it has not taken before; or the older ones, if the request was too large.
   */
  refuse(sent: readonly Message[], first: "newest" | "older"): void {
    const lastAnswer = sent.findLastIndex(({ role }) => role === "assistant") + 1;
    const suspects = imagesIn(first === "newest" ? sent.slice(lastAnswer) : sent.slice(0, lastAnswer));
    for (const { data } of suspects.length > 0 ? suspects : imagesIn(sent)) this.#refused.add(Bun.hash(data));
  }
}

export function hasImage({ content }: Message): boolean {
  return typeof content !== "string" && content.some(({ type }) => type === "image");
}

function imagesIn(messages: readonly Message[]): ImageContent[] {
  return messages.flatMap(({ role, content }) =>
    role === "assistant" || typeof content === "string" ? [] : imagesOf(content),
  );
}

/** Of an animation, only the first frame is kept. */
async function convert({ data }: ImageContent): Promise<InputContent> {
  try {
    const bytes = Uint8Array.fromBase64(data);
    const png = await new Bun.Image(bytes).png().toBase64();
    if (png.length <= LARGEST_IMAGE) return { type: "image", data: png, mimeType: "image/png" };
    return { type: "image", data: await new Bun.Image(bytes).jpeg().toBase64(), mimeType: "image/jpeg" };
  } catch {
    return textBlock("(An image was left out: it cannot be decoded.)");
  }
}
