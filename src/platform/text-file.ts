import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { isMissingFile, messageOf, UserError } from "./errors.ts";

/** A configuration or resource file as text, without its BOM and with LF line ends; undefined if it does not exist. */
export function readTextFile(path: string): string | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (isMissingFile(error)) return undefined;
    throw new UserError(`${path} cannot be read (${messageOf(error)}). Check that it is a file that you may read.`);
  }
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new UserError(`${path} is not UTF-8 text (it may be UTF-16 or Latin-1). Save it as UTF-8.`);
  }
  return new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
}
