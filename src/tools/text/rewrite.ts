import { splitLines } from "../output/truncate.ts";
import { diffLines } from "./line-diff.ts";
import type { TextChange } from "./splice-bytes.ts";

interface Rewritable {
  lines: readonly string[];
  bytesAfter(change: TextChange): Uint8Array;
}

/** Replaces a file's whole text as an edit would, so that its encoding, BOM and line ends survive. */
export function rewriteText(file: Rewritable, content: string): Uint8Array {
  const text = content.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  return file.bytesAfter({ splices: diffLines(file.lines, splitLines(text)), endsWithNewline: text.endsWith("\n") });
}
