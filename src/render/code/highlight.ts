import type { Theme } from "../theme/theme.ts";
import type { ThemeToken } from "../theme/tokens.ts";

/** It is required where it is used. The bundler then gives it a chunk of its own, which keeps it out of start-up. */
type Languages = typeof import("./languages.ts");
/** An export asks for thousands of blocks, and `require` is slow even for a module that is loaded. */
let languages: Languages | undefined;

/** Grammars take quadratic time on minified code, so past these sizes it stays plain. */
const MAX_LINE_LENGTH = 1000;
const MAX_CODE_LENGTH = 100_000;
const PART_LINES = 80;

const SCOPES: [ThemeToken, string][] = [
  ["syntaxComment", "comment quote doctag meta"],
  ["syntaxKeyword", "keyword name selector-tag template-tag"],
  ["syntaxFunction", "title section attr attribute selector-id selector-class"],
  ["syntaxVariable", "variable template-variable params subst"],
  ["syntaxString", "string regexp link code char"],
  ["syntaxNumber", "number literal symbol bullet"],
  ["syntaxType", "type built_in class_ selector-pseudo selector-attr"],
  ["syntaxOperator", "operator"],
  ["syntaxPunctuation", "punctuation tag"],
  ["toolDiffAdded", "addition"],
  ["toolDiffRemoved", "deletion"],
];
const TOKEN_OF_SCOPE = new Map(SCOPES.flatMap(([token, scopes]) => scopes.split(" ").map((scope) => [scope, token])));

const MARKUP = /<span class="(?:hljs-)?([^"]*)">|(<\/span>)|(\n)|[^<\n]+/g;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** Undefined if the language is unknown or the code is past the limits. */
export function languageToHighlight(code: string, languageName: string | undefined): string | undefined {
  if (!languageName || code.length > MAX_CODE_LENGTH) return undefined;
  const isMinified = code.length > MAX_LINE_LENGTH && code.split("\n").some((line) => line.length > MAX_LINE_LENGTH);
  languages ??= require("./languages.ts") as Languages;
  return isMinified ? undefined : languages.languageOfPath(languageName);
}

/** Sanitised code as coloured lines, each complete in itself. The language is a name or a path; an unknown one is plain. */
export function highlightCode(code: string, languageName: string | undefined, theme: Theme): string[] {
  const language = theme.getColorMode() === "none" ? undefined : languageToHighlight(code, languageName);
  if (!language) return code.split("\n").map((line) => theme.fg("mdCodeBlock", line));
  const { markUp }: Languages = require("./languages.ts");
  return paintMarkup(markUp(code, language), theme);
}

/** Gives a line's colours by its index. A long file is highlighted in parts, each when it is first asked for. */
export function highlightOnDemand(lines: readonly string[], language: string, theme: Theme): (index: number) => string {
  const starts = [0];
  for (const [index, line] of lines.entries()) {
    const length = index - (starts.at(-1) ?? 0);
    // A grammar starts each part afresh, which does least harm between two declarations.
    const atDeclaration = lines[index - 1] === "" && /^\S/.test(line);
    if (length >= (atDeclaration ? PART_LINES : 4 * PART_LINES)) starts.push(index);
  }
  const parts = new Map<number, string[]>();
  return (index) => {
    const part = starts.findLastIndex((start) => start <= index);
    const draw = (): string[] => highlightCode(lines.slice(starts[part], starts[part + 1]).join("\n"), language, theme);
    return parts.getOrInsertComputed(part, draw)[index - (starts[part] ?? 0)] ?? "";
  };
}

function paintMarkup(html: string, theme: Theme): string[] {
  const lines: string[] = [];
  const tokens: (ThemeToken | undefined)[] = [];
  let line = "";
  for (const [text, scopes, close, lineEnd] of html.matchAll(MARKUP)) {
    if (scopes !== undefined) {
      const [scope = "", detail = ""] = scopes.split(" ");
      tokens.push(TOKEN_OF_SCOPE.get(detail) ?? TOKEN_OF_SCOPE.get(scope) ?? tokens.at(-1));
    } else if (close) {
      tokens.pop();
    } else if (lineEnd) {
      lines.push(line);
      line = "";
    } else {
      const plain = text.replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity);
      line += theme.fg(tokens.at(-1) ?? "mdCodeBlock", plain);
    }
  }
  return [...lines, line];
}
