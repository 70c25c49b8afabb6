import { isJsonObject, type JsonObject, objectOf } from "../../platform/json-file.ts";
import { blocksOf, type ImageContent, type InputContent, type TextContent, textBlock } from "../messages.ts";
import type { Model } from "../model.ts";

const NOT_BLANK = /\S/;
/** The lowest limit among the vendors, counted in base64. */
export const LARGEST_IMAGE = 5 * 1024 * 1024;

/** How the formats that vendors take begin, in base64. */
const IMAGE_SIGNATURES = [
  ["iVBORw0KGg", "image/png"],
  ["/9j/", "image/jpeg"],
  ["R0lGOD", "image/gif"],
  ["UklGR", "image/webp"],
] as const;

/** Drops blank text, mends lone surrogates, and puts a note in the place of an image that would be refused. */
export function repairInput(content: string | InputContent[], model: Model): InputContent[] {
  const repaired: InputContent[] = [];
  for (const block of blocksOf(content)) {
    if (block.type === "image") repaired.push(repairImage(block, model));
    else if (block.type === "text" && hasText(block)) repaired.push(textBlock(block.text.toWellFormed()));
  }
  return repaired;
}

export function hasText({ text }: TextContent): boolean {
  return NOT_BLANK.test(text);
}

function repairImage({ data }: ImageContent, model: Model): InputContent {
  if (!model.input.includes("image")) return textBlock("(An image was left out: this model cannot see images.)");
  if (data.length > LARGEST_IMAGE) return textBlock("(An image was left out: it is too large to send.)");
  // The bytes decide, since a provider rejects an image whose declared type is not its real one.
  const mimeType = IMAGE_SIGNATURES.find(([signature]) => data.startsWith(signature))?.[1];
  if (!mimeType) return textBlock("(An image was left out: it is not a PNG, JPEG, GIF or WebP file.)");
  return { type: "image", data, mimeType };
}

export function wellFormedArguments(args: unknown): JsonObject {
  return objectOf(isWellFormed(args) ? args : mend(args));
}

function mend(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(mend);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toWellFormed(), mend(item)]));
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object" || value === null) return true;
  for (const key in value) if (!key.isWellFormed() || !isWellFormed(Reflect.get(value, key))) return false;
  return true;
}
