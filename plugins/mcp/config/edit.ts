import { existsSync } from "node:fs";
import { isJsonObject, type JsonObject, PRIVATE_FILE_MODE, updateJsonFile } from "atomic-agent/plugin";
import { serversKeyOf, serversOf } from "./dialects.ts";

/** Replaces one server's entry, or removes it if `change` gives undefined. The rest of the file is kept. */
export function editEntry(
  file: string,
  name: string,
  change: (entry: JsonObject | undefined) => JsonObject | undefined,
): Promise<void> {
  const edit = (contents: JsonObject): JsonObject => {
    const key = serversKeyOf(contents);
    const servers = serversOf(contents, file);
    const entry = servers[name];
    const changed = { ...servers, [name]: change(isJsonObject(entry) ? entry : undefined) };
    return key === undefined ? changed : { ...contents, [key]: changed };
  };
  // Entries often hold tokens.
  return updateJsonFile(file, edit, existsSync(file) ? undefined : PRIVATE_FILE_MODE);
}
