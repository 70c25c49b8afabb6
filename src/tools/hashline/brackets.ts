// What can be told of code's shape without a parser.

const STRING_OR_COMMENT = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|\/\/.*|\/\*.*?(?:\*\/|$)/g;

/** Opening brackets less closing ones, outside strings and comments. */
export function bracketBalance(lines: readonly string[]): number {
  let balance = 0;
  for (const line of lines) {
    for (const [bracket] of line.replace(STRING_OR_COMMENT, "").matchAll(/[()[\]{}]/g)) {
      balance += "([{".includes(bracket) ? 1 : -1;
    }
  }
  return balance;
}

/** A line of nothing but closing brackets. */
export function isCloser(line: string | undefined): boolean {
  return line !== undefined && /^[)\]}]+[;,]?$/.test(line.trim());
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** The last line of the block that opens on `opener`, by its brackets or else by its indentation. */
export function guessBlockEnd(lines: readonly string[], opener: number): number | undefined {
  const first = lines[opener - 1] ?? "";
  // In C#'s style, the brace has a line of its own.
  const braceLine = lines[opener]?.trim() === "{" && !/[;,{}]\s*$/.test(first) ? opener + 1 : opener;
  let depth = bracketBalance(lines.slice(opener - 1, braceLine));
  if (depth < 0) return undefined;
  if (depth === 0) return indentedEnd(lines, opener);
  for (let line = braceLine + 1; line <= lines.length; line++) {
    const text = lines[line - 1] ?? "";
    // The indentation has left the block, so the bracket was prose or in a string of a kind that we do not know.
    if (text.trim() && indentOf(text) < indentOf(first)) return undefined;
    depth += bracketBalance([text]);
    if (depth <= 0) return depth === 0 ? line : undefined;
  }
  return undefined;
}

function indentedEnd(lines: readonly string[], opener: number): number {
  const first = lines[opener - 1] ?? "";
  const depth = indentOf(first);
  let end = opener;
  for (const [offset, line] of lines.slice(opener).entries()) {
    if (!line.trim()) continue;
    const number = opener + offset + 1;
    // YAML lets a list sit at the depth of its key.
    const isListOfKey = indentOf(line) === depth && /^\s*[^\s-].*:\s*$/.test(first) && /^\s*- /.test(line);
    if (indentOf(line) > depth || isListOfKey) end = number;
    else return end > opener && indentOf(line) === depth && /^\s*(end\b|<\/)/.test(line) ? number : end;
  }
  return end;
}
