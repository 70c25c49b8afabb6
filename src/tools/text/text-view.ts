import { splitLines } from "../output/truncate.ts";
import type { DecodedText } from "./encoding.ts";
import { diffLines } from "./line-diff.ts";
import { spliceBytes, type TextChange } from "./splice-bytes.ts";

/** A file as the model sees it. For a notebook that is its cells, not its JSON. */
export interface TextView {
  text: string;
  lines: string[];
  bytesAfter(change: TextChange): Uint8Array;
}

export function plainView(file: DecodedText, name: string): TextView {
  return { text: file.text, lines: file.lines, bytesAfter: (change) => spliceBytes(file, change, name) };
}

/** Replaces a file's whole text as an edit would, so that its encoding, BOM and line ends survive. */
export function rewriteText(file: TextView, content: string): Uint8Array {
  const text = content.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  return file.bytesAfter({ splices: diffLines(file.lines, splitLines(text)), endsWithNewline: text.endsWith("\n") });
}
