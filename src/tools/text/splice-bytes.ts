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
  const original = new StoredLines(body, file.endsLinesWithCr ? "\r" : "\n");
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
  const rest = original.slice(next, original.count);
  if (endsWithNewline ?? (file.text === "" || file.text.endsWith("\n"))) return toBytes(result + rest);
  // The ending that the last line was lent is known; a pattern could take a CR of the line's own with it.
  return toBytes(
    rest ? result + rest.slice(0, -original.endingOf(original.count).length) : result.replace(/(\r?\n|\r)$/, ""),
  );
}

/** A file's lines with their endings. A last line without one is lent its neighbour's, in case lines follow it. */
class StoredLines {
  readonly #separator: string;
  readonly #endings: string[] = [];
  readonly #starts = [0];
  readonly #body: string;

  constructor(body: string, separator: "\n" | "\r") {
    this.#separator = separator;
    for (let at = body.indexOf(separator); at >= 0; at = body.indexOf(separator, at + 1)) {
      this.#endings.push(separator === "\n" && body[at - 1] === "\r" ? "\r\n" : separator);
      this.#starts.push(at + 1);
    }
    const isUnended = this.#starts.at(-1) !== body.length;
    this.#body = isUnended ? body + this.endingOf(this.count) : body;
    if (isUnended) this.#starts.push(this.#body.length);
  }

  get count(): number {
    return this.#starts.length - 1;
  }

  /** Counted from 0, without line `to`. */
  slice(from: number, to: number): string {
    return this.#body.slice(this.#starts[from], this.#starts[to]);
  }

  /** The ending of this line, or of the nearest one that has its own. */
  endingOf(line: number): string {
    return this.#endings[Math.max(0, line)] ?? this.#endings.at(-1) ?? this.#separator;
  }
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
