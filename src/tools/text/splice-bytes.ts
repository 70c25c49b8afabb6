// Applies splices to a file's bytes. Lines that no splice removes are copied, never decoded and encoded again.

import { UserError } from "../../platform/errors.ts";
import { codeUnitsOf, type DecodedText } from "./encoding.ts";
import { type Splice, spliceItems } from "./splice.ts";

export interface TextChange {
  splices: readonly Splice[];
  /** By default the file ends as it did, and an empty one gains a final newline. */
  endsWithNewline?: boolean | undefined;
}

interface RawLine {
  units: string;
  ending: string;
}

export function spliceBytes(file: DecodedText, { splices, endsWithNewline }: TextChange, name: string): Buffer {
  const { body, encode, toBytes } = codeUnitsOf(file);
  const original = rawLines(body, file.endsLinesWithCr);
  const refuse = (character: string): never => {
    throw new UserError(whyUnstorable(character, file, name));
  };
  const lines = spliceItems(original, splices, ({ start, removed, rows, leadsNext }) =>
    rows.map((row, index): RawLine => {
      const replaced = index < removed ? original[start + index] : undefined;
      if (replaced && row === file.lines[start + index]) return replaced;
      const neighbour = removed > 0 ? start + Math.min(index, removed - 1) : leadsNext ? start : start - 1;
      const { ending = "\n" } = original[Math.max(0, neighbour)] ?? original.at(-1) ?? {};
      return { units: encode(row, refuse), ending };
    }),
  );
  const last = lines.at(-1);
  const keepsLastEnding = endsWithNewline ?? (file.text === "" || file.text.endsWith("\n"));
  return toBytes(
    lines.map((line) => (line === last && !keepsLastEnding ? line.units : line.units + line.ending)).join(""),
  );
}

/** A last line without an ending is given its neighbour's, in case lines are added after it. */
function rawLines(body: string, endsLinesWithCr: boolean): RawLine[] {
  const pieces = body.split(endsLinesWithCr ? "\r" : "\n");
  const unended = pieces.pop();
  const lines = pieces.map((piece): RawLine => {
    if (endsLinesWithCr) return { units: piece, ending: "\r" };
    return piece.endsWith("\r") ? { units: piece.slice(0, -1), ending: "\r\n" } : { units: piece, ending: "\n" };
  });
  if (unended) lines.push({ units: unended, ending: lines.at(-1)?.ending ?? "\n" });
  return lines;
}

function whyUnstorable(character: string, { encoding }: DecodedText, name: string): string {
  if (!character.isWellFormed())
    return `The new text for ${name} holds half of a surrogate pair. Send whole characters.`;
  if (encoding === "damaged-utf-8") {
    return `${name} has bytes that are not UTF-8, shown as \ufffd, and writing that sign would destroy them. Leave those lines out of the edit, or write the character that is meant.`;
  }
  return `${name} is not UTF-8 and its encoding is unknown, so "${character}" cannot be stored safely. Use ASCII or an escape, or first convert the file with iconv.`;
}
