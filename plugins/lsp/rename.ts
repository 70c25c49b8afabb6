import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { type FileChange, readFileVersion, UserError } from "atomic-agent/plugin";
import type { Position, TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Client } from "./client.ts";
import { DEPENDENCY, decodeSource, documentAt, foldersAbove } from "./project.ts";
import { definitionsAt, placesOf } from "./symbols.ts";

export interface Rename {
  path: string;
  position: Position;
  oldName: string;
  newName: string;
}

/** The changes that the server asks for. It throws unless all of them can be made. */
export async function planRename(
  client: Client,
  { path, position, oldName, newName }: Rename,
  cwd: string,
): Promise<FileChange[]> {
  // At a use of an import, TypeScript would only give the import an alias.
  const [definition] = await definitionsAt(client, path, position);
  const home = definition && client.documents.get(fileURLToPath(definition.uri));
  const isDeclaration = placesOf(oldName, home?.text ?? "").some((place) =>
    Bun.deepEquals(place, definition?.range.start),
  );
  const place =
    definition && isDeclaration
      ? { textDocument: { uri: definition.uri }, position: definition.range.start }
      : { textDocument: documentAt(path), position };
  const edit = await client.request<WorkspaceEdit | null>("textDocument/rename", { ...place, newName });
  const documents =
    edit?.documentChanges?.map((change): [string, TextEdit[]] => {
      if (!("edits" in change)) throw refusal("it would also move or create a file");
      return [change.textDocument.uri, change.edits.filter((each) => "newText" in each)];
    }) ?? Object.entries(edit?.changes ?? {});
  if (documents.length === 0) throw refusal("the server does not rename this symbol");

  return [...Map.groupBy(documents, ([uri]) => fileURLToPath(uri))].map(([file, lists]) => {
    if (DEPENDENCY.test(file) || foldersAbove(dirname(file), cwd).length === 0)
      throw refusal(`${file} is not the project's own`);
    const before = readFileVersion(file);
    const raw = Buffer.from(before?.bytes ?? []).toString();
    const text = before && !before.isLink && Buffer.from(raw).equals(before.bytes) && decodeSource(before.bytes);
    if (!text) throw refusal(`${file} is not a plain UTF-8 file of up to 2 MB`);
    const edited =
      (client.documents.get(file)?.text ?? text) === text &&
      applyEdits(
        text,
        lists.flatMap(([, edits]) => edits),
        oldName,
      );
    if (!edited) throw refusal(`${file} is not as the server saw it`);
    const bom = raw.slice(0, raw.length - text.length);
    return { path: file, before, after: { bytes: Buffer.from(bom + edited) } };
  });
}

/** Undefined if edits overlap, or one would replace something other than the name. */
function applyEdits(text: string, edits: readonly TextEdit[], oldName: string): string | undefined {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const offsetOf = ({ line, character }: Position): number => (starts[line] ?? text.length) + character;
  const spans = edits.map(({ range, newText }) => ({ from: offsetOf(range.start), to: offsetOf(range.end), newText }));
  let [result, done] = ["", 0];
  for (const { from, to, newText } of spans.sort((a, b) => a.from - b.from)) {
    const replaced = text.slice(from, to);
    if (from < done || to > text.length || !(replaced.includes(oldName) || oldName.includes(replaced)))
      return undefined;
    [result, done] = [result + text.slice(done, from) + newText, to];
  }
  return result + text.slice(done);
}

function refusal(cause: string): UserError {
  return new UserError(`Nothing was renamed: ${cause}. Use edit instead.`);
}
