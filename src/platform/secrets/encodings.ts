// The forms that a secret takes by accident: escaped in a URL or a string, in base64 or hex, or in a dump of bytes.

import type { Finding, Span } from "./words.ts";

/** A pattern for `text` as it is, or with any of its signs escaped as URLs, JSON, HTML and shells do. */
export function anySpelling(text: string): string {
  return text.toWellFormed().replace(/\\+|\W/gu, (sign) => {
    // One at a time, backslashes could be shared out among their escapes in ever more ways.
    if (sign.startsWith("\\")) return `(?:\\\\{${sign.length},${4 * sign.length}}|(?:%5[cC]){${sign.length}})`;
    const bytes = Buffer.from(sign);
    const units = sign.split("").map((unit) => `\\\\{1,4}u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
    const literals = [sign, JSON.stringify(sign).slice(1, -1), bytes.toString("latin1"), ...(sign === " " ? "+" : "")];
    const escapes = `(?i:${bytes.toHex().replace(/../g, "%$&")}|${units.join("")}${/[&<>"']/.test(sign) ? "|&#?\\w+;" : ""})`;
    return `(?:${escapes}|\\\\{0,3}(?:${[...new Set(literals)].map(RegExp.escape).join("|")}))`;
  });
}

/** The bytes of a word or of a dump's row, one to a character. It is empty if they are not in this encoding. */
type Decoder = (piece: string) => string;

const BASE64 = /[\w+/-]{10,}=*/g;
/** Wrapped text has lines of this length, or more. */
const WRAPPED_LINE = 60;
const SHORT_LAST_LINE = /(?:\r?\n[ \t]*(?:\d+:)?|\\n)([\w+/=]{2,10})(?![\w+/=-])/y;
/** What follows the offset in a row of `xxd`, `hexdump` or `od`, or a row that has none. */
const ROW = /\n(?:(?:\d+:)?0[\da-f]{5,7}:?( .+)|(?: {7})?((?: [\da-f]{2})+|(?: (?: {2}.| \\.|\d{3}))+)$)/gm;
/** Three characters for each byte of the shortest secret. */
const SHORTEST_DUMP = 24;
const NODE_BUFFER = /<Buffer((?: [\da-f]{2})+)/g;

/** Whether the next line may go on with what this one encodes. */
export function isEncodedLine(line: string): boolean {
  return /^0[\da-f]{5,7}:? |^(?: {7})?(?: ...){16}$|^(?: ..){16}$|^\s*(?:\d+:)?[\w+/-]{60,77}\r?$/.test(line);
}

/** The words and rows of `text` that encode what `find` finds. It is given them joined, as a secret may span lines. */
export function findEncoded(text: string, words: readonly Span[], find: (decoded: string) => Finding[]): Finding[] {
  const found: Finding[] = [];
  if (words.length === 0 && text.length < SHORTEST_DUMP) return found;
  const search = (pieces: readonly Span[], ...decoders: Decoder[]): void => {
    for (const decode of pieces.length > 0 ? decoders : []) {
      const parts = pieces.map((piece) => decode(piece.text));
      const decoded = parts.join("");
      const secrets = decoded ? find(decoded).sort((a, b) => b.start - a.start) : [];
      for (let index = 0, offset = 0; index < pieces.length && secrets.length > 0; index++) {
        while ((secrets.at(-1)?.end ?? Infinity) <= offset) secrets.pop();
        const [secret, piece, length] = [secrets.at(-1), pieces[index], parts[index]?.length ?? 0];
        offset += length;
        if (secret && piece && length > 0 && secret.start < offset) found.push({ ...piece, name: secret.name });
      }
    }
  };
  if (words.length > 0) search(encodedWords(text, words), fromBase64, fromHex);
  search(rowsIn(text), fromHexCells, fromWordCells, fromCharacterCells);
  return found;
}

function encodedWords(text: string, words: readonly Span[]): Span[] {
  const pieces: Span[] = [];
  for (const word of words) {
    for (let match = BASE64.exec(word.text); match; match = BASE64.exec(word.text)) {
      pieces.push(spanEndingAt(word.start + BASE64.lastIndex, match[0]));
    }
    SHORT_LAST_LINE.lastIndex = word.end;
    const last = word.text.length >= WRAPPED_LINE && SHORT_LAST_LINE.exec(text)?.[1];
    if (last) pieces.push(spanEndingAt(SHORT_LAST_LINE.lastIndex, last));
  }
  return pieces;
}

function rowsIn(text: string): Span[] {
  // A pattern that starts with a line break is much faster than one that starts at a line's start.
  const lines = `\n${text}`;
  const rows: Span[] = [];
  for (const pattern of [ROW, NODE_BUFFER]) {
    for (let match = pattern.exec(lines); match; match = pattern.exec(lines)) {
      rows.push(spanEndingAt(pattern.lastIndex - 1, match[1] ?? match[2] ?? ""));
    }
  }
  return rows;
}

function spanEndingAt(end: number, text: string): Span {
  return { start: end - text.length, end, text };
}

function fromBase64(word: string): string {
  // Hashes and paths are most of the long words.
  if (word.length > 10 && !/[A-Z]/.test(word)) return "";
  const isPadded = word.endsWith("=");
  // A diff's sign, the `n` of `\n` or a path may have come before it.
  const extra = isPadded || word.length % 4 === 1 ? word.length % 4 : 0;
  return Buffer.from(word.slice(extra), "base64").toString("latin1") + (isPadded ? "\n" : "");
}

function fromHex(word: string): string {
  const digits = /^(?:0?x|[n+-])?([\da-f]+)$/i.exec(word)?.[1];
  return digits ? Buffer.from(digits, "hex").toString("latin1") : "";
}

function fromHexCells(row: string): string {
  return fromHex(/^(?: +(?:[\da-f]{2}){1,2}(?![^ >]))+/i.exec(row)?.[0].replaceAll(" ", "") ?? "");
}

/** `od` and `hexdump` show two bytes as one number, in octal or in hex, with the second byte first. */
function fromWordCells(row: string): string {
  const cells = /^(?: +(?:[0-7]{6}|[\da-f]{4}))+ *$/.test(row) ? row.trim().split(/ +/) : [];
  const words = Uint16Array.from(cells, (cell) => Number.parseInt(cell, cell.length === 6 ? 8 : 16));
  return Buffer.from(words.buffer).toString("latin1");
}

function fromCharacterCells(row: string): string {
  if (!/^(?: (?: [ -~]{2}|[\da-z]{3}))+$/.test(row)) return "";
  return row.replace(/.{4}/g, (cell) => {
    if (/^ \d{3}/.test(cell)) return String.fromCharCode(Number.parseInt(cell, 8));
    if (cell.startsWith("   ")) return cell.slice(3);
    return cell === "  sp" ? " " : "\n";
  });
}
