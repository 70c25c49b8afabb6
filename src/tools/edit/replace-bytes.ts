import { UserError } from "../../platform/errors.ts";
import type { EditDetails } from "../details.ts";
import { decodeText } from "../text/encoding.ts";
import { spliceBytes } from "../text/splice-bytes.ts";
import { describeChanges } from "./change-details.ts";
import { type Replacement, replacementChange } from "./text-replacements.ts";

/** pi's edit on bytes that come from anywhere, such as an extension's remote file system. */
export function replaceInBytes(
  original: Uint8Array,
  edits: readonly Replacement[],
  name: string,
): { bytes: Uint8Array; details: EditDetails } {
  const file = decodeText(original);
  if (!file) throw new UserError(`${name} is a binary file, which cannot be edited as text.`);
  const bytes = spliceBytes(file, replacementChange(file, edits, name), name);
  return { bytes, details: describeChanges([{ name, before: file.text, after: decodeText(bytes)?.text ?? "" }]) };
}
