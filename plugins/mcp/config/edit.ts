import {
  isJsonObject,
  objectOf,
  PRIVATE_FILE_MODE,
  readJsonObject,
  replaceFile,
  tryOr,
  withFileLock,
} from "atomic-agent/internal";
import { type JsonObject, readTextFile, UserError } from "atomic-agent/plugin";
import { applyEdits, modify } from "jsonc-parser";
import { serversKeyOf, serversOf } from "./formats.ts";

const FORMAT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

/** Replaces one entry, or removes it if `change` gives undefined, and keeps the comments. */
export function editEntry(
  file: string,
  name: string,
  change: (entry: JsonObject | undefined) => JsonObject | undefined,
): Promise<void> {
  return withFileLock(file, () => {
    const text = readTextFile(file);
    const contents = readJsonObject(file, { comments: true }) ?? {};
    const { [name]: entry, ...others } = serversOf(contents, file);
    const changed = change(isJsonObject(entry) ? entry : undefined);
    const key = serversKeyOf(contents);
    const list = key === undefined ? [] : [key];
    const source = text?.trim() ? text : "{}\n";
    // Taking out a list's only entry would leave its trailing comma behind.
    const isEmptied = !changed && Object.keys(others).length === 0;
    const [path, value] = isEmptied ? [list, {}] : [[...list, name], changed];
    const edited = applyEdits(source, modify(source, path, value, FORMAT));
    const result = tryOr(() => serversOf(objectOf(Bun.JSONC.parse(edited)), file));
    if (!Bun.deepEquals(result, { ...others, [name]: changed })) {
      throw new UserError(`${file} cannot be changed safely; it may have a duplicate key. Edit it by hand.`);
    }
    // Entries often hold tokens.
    replaceFile(file, edited, text === undefined ? PRIVATE_FILE_MODE : undefined);
  });
}
