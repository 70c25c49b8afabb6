// Fits the images of a repaired history to one model. An image that it refuses would fail every later request.

import {
  blocksOf,
  hasImage,
  type ImageContent,
  type InputContent,
  imagesOf,
  type Message,
  textBlock,
} from "../messages.ts";
import type { Model } from "../model.ts";
import { LARGEST_IMAGE } from "./repair-content.ts";

/** Who is known to take each format beside PNG and JPEG, by model id. OpenAI refuses a GIF if it is animated. */
const TAKEN_BY: Record<string, RegExp> = { "image/gif": /claude/i, "image/webp": /claude|gemini|gpt-\d/i };
const REFUSED = textBlock("(An image was left out: the provider refused it.)");

export class ImageGate {
  /** Hashes of the images that the model has refused. */
  readonly #refused = new Set<number | bigint>();
  #fitted = new WeakMap<Message, Promise<Message>>();

  /** Converts the formats that the model does not take, and puts a note in the place of what it has refused. */
  fit(messages: readonly Message[], model: Model): Promise<Message[]> {
    const fitBlock = async (block: InputContent): Promise<InputContent> => {
      const fitted =
        block.type === "image" && TAKEN_BY[block.mimeType]?.test(model.id) === false ? await convert(block) : block;
      return fitted.type === "image" && this.#refused.has(Bun.hash(fitted.data)) ? REFUSED : fitted;
    };
    const fitMessage = async (message: Message): Promise<Message> => {
      if (message.role === "assistant") return message;
      return { ...message, content: await Promise.all(blocksOf(message.content).map(fitBlock)) };
    };
    return Promise.all(
      messages.map((each) => (hasImage(each) ? this.#fitted.getOrInsertComputed(each, fitMessage) : each)),
    );
  }

  /**
   * Leaves some of the images in `sent` out from now on. A server seldom says which one it means, so the first to go
   * are the newest, which it has not taken before; or the older ones, if the request was too large.
   */
  refuse(sent: readonly Message[], first: "newest" | "older"): void {
    const lastAnswer = sent.findLastIndex(({ role }) => role === "assistant") + 1;
    const suspects = first === "newest" ? sent.slice(lastAnswer) : sent.slice(0, lastAnswer);
    for (const { role, content } of suspects.some(hasImage) ? suspects : sent) {
      if (role !== "assistant") for (const { data } of imagesOf(blocksOf(content))) this.#refused.add(Bun.hash(data));
    }
    this.#fitted = new WeakMap();
  }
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
