import type { AutocompleteItem, AutocompleteProvider } from "../../../runtime/extensions/api/components.ts";
import type { Command } from "../../../runtime/extensions/commands.ts";
import type { FileIndex } from "./file-index.ts";

export type CompletableCommand = Pick<Command, "name" | "description" | "argumentHint" | "getArgumentCompletions">;

type Suggestions = Awaited<ReturnType<AutocompleteProvider["getSuggestions"]>>;

const COMMAND = /^\/(?<name>[^\s/]*)(?: +(?<argument>.*))?$/;
/** The word before the caret. An open quote makes the spaces after it part of the word. */
const WORD = /(?<=^|[\s(=!])(?<at>@?)(?:"(?<quoted>[^"]*)|(?<bare>[^\s"(=!]*))$/;
/** Such a path is outside the index, and is completed a folder at a time. */
const EXPLICIT_PATH = /^(?:[/~]|\.\.?\/|\.\.$|[a-z]:)/i;

/** Completes `/commands` and their arguments, `@files`, and on Tab any path. */
export class BuiltinCompletions implements AutocompleteProvider {
  readonly triggerCharacters = ["@"];
  private index: FileIndex | undefined;

  constructor(private readonly sources: { cwd(): string; commands(): readonly CompletableCommand[] }) {}

  async getSuggestions(
    lines: string[],
    line: number,
    column: number,
    { signal, force }: { signal: AbortSignal; force?: boolean },
  ): Promise<Suggestions> {
    const before = lines[line]?.slice(0, column) ?? "";
    // To a shell, as in `!npm i @types/node`, an @ is no reference to a file.
    if (lines[0]?.startsWith("!") && !force) return null;
    const { name, argument } = (line === 0 && COMMAND.exec(before)?.groups) || {};
    const forCommand = name === undefined ? null : await this.suggestForCommand(name, argument);
    return forCommand?.items.length ? forCommand : this.suggestFiles(before, force === true, signal);
  }

  applyCompletion(
    lines: string[],
    line: number,
    column: number,
    { value }: AutocompleteItem,
    prefix: string,
  ): ReturnType<AutocompleteProvider["applyCompletion"]> {
    const text = lines[line] ?? "";
    const [before, after] = [text.slice(0, column - prefix.length), text.slice(column)];
    const endsWord = /^@.*[^/]$/.test(value) || (before === "" && /^\/[^/]+$/.test(value));
    const inserted = endsWord && !after.startsWith(" ") ? `${value} ` : value;
    const cursorCol = before.length + inserted.length;
    return { lines: lines.with(line, before + inserted + after), cursorLine: line, cursorCol };
  }

  private async suggestForCommand(name: string, argument: string | undefined): Promise<Suggestions> {
    const commands = this.sources.commands();
    if (argument !== undefined) {
      const items = await commands.find((command) => command.name === name)?.getArgumentCompletions?.(argument);
      return items ? { items, prefix: argument } : null;
    }
    const { fuzzyFilter } = await import("../../widgets/fuzzy.ts");
    const items = fuzzyFilter(commands, name, (command) => command.name).map((command) => ({
      value: `/${command.name}`,
      label: `/${command.name}${command.argumentHint ? ` ${command.argumentHint}` : ""}`,
      description: command.description,
    }));
    return { items, prefix: `/${name}` };
  }

  private async suggestFiles(before: string, forced: boolean, signal: AbortSignal): Promise<Suggestions> {
    const word = WORD.exec(before);
    const { at = "", quoted, bare = "" } = word?.groups ?? {};
    if (!word || !(at || forced)) return null;
    const typed = quoted ?? bare;
    const paths = await this.findPaths(typed, at !== "" && !EXPLICIT_PATH.test(typed), signal);
    return { items: paths.map((path) => ({ value: at + quote(path), label: path })), prefix: word[0] };
  }

  private async findPaths(typed: string, fuzzy: boolean, signal: AbortSignal): Promise<string[]> {
    const cwd = this.sources.cwd();
    if (fuzzy) {
      const { FileIndex } = await import("./file-index.ts");
      if (this.index?.root !== cwd) this.index = new FileIndex(cwd);
      const found = (await this.index.search(typed, signal)).filter((path) => path !== typed || !path.endsWith("/"));
      if (found.length > 0) return found;
    }
    return (await import("./paths.ts")).completePath(typed, cwd);
  }
}

/** A folder's quote is left open, for the rest of the path. */
function quote(path: string): string {
  if (!/[\s(=!]/.test(path)) return path;
  return path.endsWith("/") ? `"${path}` : `"${path}"`;
}
