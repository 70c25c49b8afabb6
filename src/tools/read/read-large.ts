// A file too big to hold is read only as far as the lines that are wanted.

import { UserError } from "../../platform/errors.ts";
import type { ReadDetails } from "../details.ts";
import { fileError } from "../files/file-errors.ts";
import { formatSize, MAX_OUTPUT_BYTES } from "../output/truncate.ts";
import type { Selector } from "../targets/selector.ts";
import type { TargetContext } from "../targets/target.ts";
import { decodeText } from "../text/encoding.ts";
import { includesLine } from "../text/line-ranges.ts";
import { type ToolResult, textResult } from "../tool.ts";
import { LinePager } from "./line-pager.ts";
import { binaryError } from "./present-content.ts";

const SAMPLE_BYTES = 8_192;

export async function readLarge(
  path: string,
  selector: Selector,
  { session, signal }: TargetContext,
): Promise<ToolResult<ReadDetails>> {
  const name = session.nameOf(path);
  if (selector.names) throw new UserError(`${name} is too large to read by name. Search it, or read it by lines.`);
  const file = Bun.file(path);
  const sample = await file
    .slice(0, SAMPLE_BYTES)
    .bytes()
    .catch((error) => Promise.reject(fileError("read", name, error)));
  const encoding = decodeText(sample)?.encoding;
  if (!encoding) throw binaryError(name);

  const page = session.newPage();
  if (!selector.raw) page.note(`[${name}] (${formatSize(file.size)}: too large to edit, so it has no tag)`);
  const pager = new LinePager(page, name, selector);
  const decoder = new TextDecoder(encoding === "utf-16le" || encoding === "utf-16be" ? encoding : "utf-8");
  const lines = await scanLines(file.stream(), decoder, pager, signal);
  const truncation = pager.finish({ lines, bytes: file.size });
  return textResult(page.text, { meta: { source: "file", sourcePath: path }, ...(truncation && { truncation }) });
}

/** Offers the wanted lines to the pager. Returns the number of lines if it came to the end of the file. */
async function scanLines(
  chunks: AsyncIterable<Uint8Array>,
  decoder: TextDecoder,
  pager: LinePager,
  signal: AbortSignal,
): Promise<number | undefined> {
  const lastWanted = pager.wanted.at(-1)?.[1] ?? 0;
  let number = 1;
  let line = "";
  let isOffered = false;
  const offer = (): boolean => {
    if (isOffered || !includesLine(pager.wanted, number)) return true;
    isOffered = true;
    return pager.offer(number, line.replace(/\r$/, "")) && number < lastWanted;
  };

  for await (const chunk of chunks) {
    signal.throwIfAborted();
    const pieces = decoder.decode(chunk, { stream: true }).split("\n");
    for (const [index, piece] of pieces.entries()) {
      if (line.length <= MAX_OUTPUT_BYTES) line += piece;
      const isEnded = index < pieces.length - 1;
      // A line that already overflows the page is offered without waiting for its end, which may be gigabytes away.
      if ((isEnded || line.length > MAX_OUTPUT_BYTES) && !offer()) return undefined;
      if (!isEnded) continue;
      number++;
      line = "";
      isOffered = false;
    }
  }
  if (line === "") return number - 1;
  offer();
  return number;
}
