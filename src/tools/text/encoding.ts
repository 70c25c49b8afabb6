// Reads a file's bytes as text, and knows how new text may be stored among them.

import { splitLines } from "../output/truncate.ts";

/** `legacy` is any other ASCII-compatible encoding. We cannot know which, so it is shown as Windows-1252. */
type Encoding = "utf-8" | "damaged-utf-8" | "utf-16le" | "utf-16be" | "legacy";

export interface DecodedText {
  bytes: Buffer;
  encoding: Encoding;
  bomLength: number;
  /** True for a file whose only line ends are lone CRs. Anywhere else a lone CR is part of its line. */
  endsLinesWithCr: boolean;
  /** Without the BOM, and with LF line ends. */
  text: string;
  lines: string[];
}

/** As far as git looks for the NUL that marks a binary file. */
const SNIFFED_BYTES = 8_000;
const UTF16_BOMS: Record<string, "utf-16le" | "utf-16be"> = { fffe: "utf-16le", feff: "utf-16be" };

/** Undefined for a binary file. */
export function decodeText(content: Uint8Array): DecodedText | undefined {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const decoded = decodeBytes(bytes);
  if (!decoded || decoded.text.slice(0, SNIFFED_BYTES).includes("\0")) return undefined;
  const endsLinesWithCr = !decoded.text.includes("\n") && decoded.text.includes("\r");
  const text = decoded.text.replaceAll(endsLinesWithCr ? "\r" : "\r\n", "\n");
  return { ...decoded, bytes, endsLinesWithCr, text, lines: splitLines(text) };
}

function decodeBytes(bytes: Buffer): Pick<DecodedText, "encoding" | "bomLength" | "text"> | undefined {
  const start = bytes.toString("hex", 0, 3);
  const utf16 = UTF16_BOMS[start.slice(0, 4)];
  if (utf16) {
    return bytes.length % 2 ? undefined : { encoding: utf16, bomLength: 2, text: new TextDecoder(utf16).decode(bytes) };
  }
  // Spares decoding megabytes of what is plainly not text.
  if (bytes.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
  const bomLength = start === "efbbbf" ? 3 : 0;
  const text = bytes.toString("utf8", bomLength);
  if (!text.includes("\ufffd") || Buffer.from(text).equals(bytes.subarray(bomLength))) {
    return { encoding: "utf-8", bomLength, text };
  }
  if (bomLength > 0 || isMostlyUtf8(text)) return { encoding: "damaged-utf-8", bomLength, text };
  return { encoding: "legacy", bomLength, text: new TextDecoder("windows-1252").decode(bytes) };
}

/** Other encodings form a valid UTF-8 sequence now and then, by chance. */
function isMostlyUtf8(text: string): boolean {
  const beyondAscii = text.replace(/[\0-\x7f]+/g, "");
  const valid = beyondAscii.replaceAll("\ufffd", "").length;
  return valid >= beyondAscii.length - valid;
}

/** A file as a string of its code units, in which it can be cut at line ends and joined again without any loss. */
export interface CodeUnits {
  body: string;
  /** New text as code units. What cannot be stored safely goes to `refuse`. */
  encode(text: string, refuse: (character: string) => never): string;
  toBytes(body: string): Buffer;
}

export function codeUnitsOf({ bytes, encoding, bomLength }: DecodedText): CodeUnits {
  const unit = encoding.startsWith("utf-16") ? "utf16le" : "latin1";
  const inOrder = (units: Buffer): Buffer => (encoding === "utf-16be" ? Buffer.from(units).swap16() : units);
  const body = inOrder(bytes.subarray(bomLength)).toString(unit);
  const toBytes = (units: string): Buffer =>
    Buffer.concat([bytes.subarray(0, bomLength), inOrder(Buffer.from(units, unit))]);
  if (encoding === "legacy") return { body, toBytes, encode: legacyEncoder(bytes) };
  const unstorable = encoding === "damaged-utf-8" ? /[\p{Surrogate}\ufffd]/u : /\p{Surrogate}/u;
  const encode: CodeUnits["encode"] = (text, refuse) => {
    const character = unstorable.exec(text)?.[0];
    if (character) refuse(character);
    return unit === "utf16le" ? text : Buffer.from(text).toString("latin1");
  };
  return { body, toBytes, encode };
}

/** Only characters that the file already shows are safe: each goes back as the byte that it came from. */
function legacyEncoder(bytes: Buffer): CodeUnits["encode"] {
  const decoder = new TextDecoder("windows-1252");
  const units = new Map(
    [...new Set(bytes)].map((byte) => [decoder.decode(Uint8Array.of(byte)), String.fromCharCode(byte)]),
  );
  return (text, refuse) => text.replace(/[^\0-\x7f]/gu, (character) => units.get(character) ?? refuse(character));
}
