// Applies splices to a file's bytes. Lines that no splice removes are copied, never decoded and encoded again.

import { UserError } from "../../platform/errors.ts";
import { codeUnitsOf, type DecodedText } from "./encoding.ts";
import type { Splice } from "./splice.ts";

export interface TextChange {
  splices: readonly Splice[];
  /** By default the file ends as it did, and an empty one gains a final newline. */
  endsWithNewline?: boolean | undefined;
}

export function spliceBytes(file: DecodedText, { splices, endsWithNewline }: TextChange, name: string): Buffer {
  const { body, encode, toBytes } = codeUnitsOf(file);
  const original = storedLines(body, file.endsLinesWithCr ? "\r" : "\n");
  const refuse = (character: string): never => {
    throw new UserError(whyUnstorable(character, file, name));
  };

  let result = "";
  let next = 0;
  for (const { start, removed, rows, leadsNext } of splices) {
    result += original.slice(next, start);
    const anchor = leadsNext ? start : start - 1;
    for (const [index, row] of rows.entries()) {
      const neighbour = removed > 0 ? start + Math.min(index, removed - 1) : anchor;
      const isUnchanged = index < removed && row === file.lines[neighbour];
      result += isUnchanged
        ? original.slice(neighbour, neighbour + 1)
        : encode(row, refuse) + original.endingOf(neighbour);
    }
    next = start + removed;
  }
  const rest = original.slice(next, Infinity);
  if (endsWithNewline ?? (file.text === "" || file.text.endsWith("\n"))) return toBytes(result + rest);
  // The ending that the last line was lent is known; a pattern could take a CR of the line's own with it.
  return toBytes(
    rest ? result + rest.slice(0, -original.endingOf(Infinity).length) : result.replace(/(\r?\n|\r)$/, ""),
  );
}

interface StoredLines {
  /** Counted from 0, without line `to`. */
  slice(from: number, to: number): string;
  /** The ending of this line, or of the nearest one that has its own. */
  endingOf(line: number): string;
}

/** A file's lines with their endings. A last line without one is lent its neighbour's, in case lines follow it. */
function storedLines(body: string, separator: "\n" | "\r"): StoredLines {
  const starts = [0];
  for (let at = body.indexOf(separator); at >= 0; at = body.indexOf(separator, at + 1)) starts.push(at + 1);
  const endingOf = (line: number): string => {
    const end = starts[Math.max(0, line) + 1] ?? starts.at(-1);
    return body.endsWith("\r\n", end) ? "\r\n" : separator;
  };
  const ended = starts.at(-1) === body.length ? body : body + endingOf(Infinity);
  return { slice: (from, to) => ended.slice(starts[from] ?? ended.length, starts[to]), endingOf };
}

function whyUnstorable(character: string, { encoding }: DecodedText, name: string): string {
  if (!character.isWellFormed()) {
    return `The new text for ${name} holds half of a surrogate pair. Send whole characters.`;
  }
  if (encoding === "damaged-utf-8") {
    return `${name} has bytes that are not UTF-8, shown as \ufffd, and writing that sign would destroy them. Leave those lines out of the edit, or write the character that is meant.`;
  }
  return `${name} is not UTF-8 and its encoding is unknown, so "${character}" cannot be stored safely. Use ASCII or an escape, or first convert the file with iconv.`;
}
