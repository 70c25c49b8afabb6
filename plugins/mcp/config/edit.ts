import {
  isJsonObject,
  PRIVATE_FILE_MODE,
  readJsonObject,
  replaceFile,
  tryOr,
  withFileLock,
} from "atomic-agent/internal";
import { type JsonObject, readTextFile, UserError } from "atomic-agent/plugin";
import { applyEdits, type JSONPath, modify } from "jsonc-parser";
import { serversKeyOf, serversOf } from "./formats.ts";

/** Replaces one server's entry, or removes it if `change` gives undefined. The rest is kept, with its comments. */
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
    const edited = isEmptied ? withValue(source, list, {}) : withValue(source, [...list, name], changed);
    if (!holds(edited, { ...others, [name]: changed }, file)) {
      throw new UserError(`${file} cannot be changed safely; it may have a duplicate key. Edit it by hand.`);
    }
    // Entries often hold tokens.
    replaceFile(file, edited, text === undefined ? PRIVATE_FILE_MODE : undefined);
  });
}

function withValue(text: string, path: JSONPath, value: JsonObject | undefined): string {
  return applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
}

function holds(text: string, servers: JsonObject, file: string): boolean {
  const contents = tryOr(() => Bun.JSONC.parse(text));
  return isJsonObject(contents) && tryOr(() => Bun.deepEquals(serversOf(contents, file), servers), false);
}
