import { textBlock } from "../../providers/messages.ts";
import type { ToolResult } from "../tool.ts";
import type { SpillStore } from "./spill-store.ts";
import { cutToBytes, formatSize } from "./truncate.ts";

const MAX_RESULT_CHARS = 50_000;
const PREVIEW_BYTES = 2_000;

/** Moves the text of an oversized result, from any tool, to a file and leaves a preview. Mask credentials first. */
export function spillOversized(result: ToolResult, toolName: string, spills: SpillStore): ToolResult {
  const texts = result.content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  if (texts.reduce((total, text) => total + text.length, 0) <= MAX_RESULT_CHARS) return result;
  const text = texts.join("\n");
  const path = spills.save(toolName, text);
  const remedy = path
    ? `Read or search it at: ${path}`
    : "It could not be saved, so ask for less if you need more than the preview.";
  const size = `The output is too large to show (${formatSize(Buffer.byteLength(text))}).`;
  const notice = `<persisted-output>\n${size} ${remedy}\n\nPreview:\n${cutToBytes(text, PREVIEW_BYTES)}\n</persisted-output>`;
  return { ...result, content: [textBlock(notice), ...result.content.filter((block) => block.type !== "text")] };
}
