// Turns names into places in a file, and changes into names.

import { UserError } from "atomic-agent/plugin";
import type { DocumentSymbol, Location, Position } from "vscode-languageserver-protocol";
import type { Client } from "./client.ts";
import { documentAt, linesOf } from "./project.ts";

const MAX_TRIED_PLACES = 50;
/** The protocol's kinds for a method, a constructor and a function. */
const HOLD_LOCALS = [6, 9, 12];

interface Declaration extends Pick<DocumentSymbol, "range" | "selectionRange"> {
  /** Such as `["Cart", "total"]`. */
  names: string[];
}

/** Reads `Cart.total`, `Cart::total`, `total()` and Go's `(*Cart).Total`. */
export function namesIn(symbol: string): string[] {
  return symbol.match(/[\p{ID_Continue}$#]+/gu) ?? [];
}

async function declarationsIn(client: Client, path: string): Promise<Declaration[]> {
  if (!client.capabilities?.documentSymbolProvider) return [];
  const flatten = (symbols: DocumentSymbol[] | null | undefined, outer: string[]): Declaration[] =>
    (symbols ?? []).flatMap(({ name, kind, range, selectionRange, children }) => {
      const names = [...outer, ...namesIn(name)];
      const members = HOLD_LOCALS.includes(kind) ? [] : flatten(children, names);
      // The older, flat form of the answer has no such range.
      return selectionRange ? [{ names, range, selectionRange }, ...members] : [];
    });
  return flatten(await client.request("textDocument/documentSymbol", { textDocument: documentAt(path) }), []);
}

/** The names, and their members' names, that an open document declares in the part where `after` differs from it. */
export async function changedNames(client: Client, path: string, after: string): Promise<string[]> {
  const [old, now] = [linesOf(client.documents.get(path)?.text ?? ""), linesOf(after)];
  const first = old.findIndex((line, index) => line !== now[index]);
  const last = old.findLastIndex((line, index) => line !== now[index + now.length - old.length]);
  return (await declarationsIn(client, path))
    .filter(({ range }) => range.end.line >= first && range.start.line <= last)
    .flatMap(({ names }) => names.slice(-1));
}

export async function definitionsAt(client: Client, path: string, position: Position): Promise<Location[]> {
  const params = { textDocument: documentAt(path), position };
  return [(await client.request<Location | Location[] | null>("textDocument/definition", params)) ?? []].flat();
}

export function placesOf(word: string, text: string): Position[] {
  const pattern = new RegExp(`(?<![\\p{ID_Continue}$])${word.replaceAll("$", "\\$&")}(?![\\p{ID_Continue}$])`, "gu");
  return linesOf(text).flatMap((row, line) =>
    [...row.matchAll(pattern)].map(({ index }) => ({ line, character: index })),
  );
}

/** Where the open document has the one thing that `symbol` names. It never guesses between two. */
export async function locate(client: Client, path: string, symbol: string, line?: number): Promise<Position> {
  const names = namesIn(symbol);
  const all = placesOf(names.at(-1) ?? symbol, client.documents.get(path)?.text ?? "");
  const places = all.filter((place) => !line || place.line === line - 1);
  const declared = (await declarationsIn(client, path))
    .filter((declaration) => declaration.names.join() === names.join())
    .flatMap(({ selectionRange: { start } }) =>
      places.filter((place) => place.line === start.line && place.character >= start.character),
    );
  if (declared[0]) return declared[0];

  // A word in a comment has no definition.
  const meanings = new Map<string, Position>();
  for (const place of places.slice(0, MAX_TRIED_PLACES)) {
    const meaning = JSON.stringify(await definitionsAt(client, path, place));
    if (meaning !== "[]" && !meanings.has(meaning)) meanings.set(meaning, place);
  }
  const [first, ...others] = meanings.values();
  if (first && others.length === 0) return first;
  const lines = (among: Position[]): string => [...new Set(among.map((each) => each.line + 1))].slice(0, 20).join(", ");
  if (first)
    throw new UserError(
      `${symbol} names different things, at lines ${lines([first, ...others])}. Give a line that has only one.`,
    );
  if (places.length === 0 && all.length > 0)
    throw new UserError(`${symbol} is not on line ${line}, but on ${lines(all)}.`);
  throw new UserError(`No symbol ${symbol} is known in that file. Give the path of a file that declares or uses it.`);
}
