export interface Pattern {
  source: string;
  ignoreCase?: boolean | undefined;
  literal?: boolean | undefined;
}

const CLASS_ESCAPE_OR_NEWLINE = /\[(?:\\.|[^\]\\])*\]|\\.|\n/gs;

/** ripgrep's arguments for a pattern, which matches the same in files with LF and with CRLF. */
export function patternArguments(pattern: Pattern): string[] {
  return [
    // Look-around and back-references need PCRE2, which is chosen only when the faster engine refuses the pattern.
    "--engine=auto",
    "--crlf",
    ...(pattern.ignoreCase ? ["--ignore-case"] : []),
    ...(spansLines(pattern) ? ["--multiline"] : []),
    `--regexp=${withEitherEnding(regexOf(pattern))}`,
  ];
}

/** The pattern where it names what a line defines, in the usual languages. A guess, which is only used for ranking. */
export function asDefinition(pattern: Pattern): Pattern {
  const keyword = "def|class|function|func|fn|type|interface|struct|enum|trait|module|export const";
  return { ...pattern, literal: false, source: String.raw`\b(?:${keyword}) (?:\(.*\) )?\w*(?:${regexOf(pattern)})` };
}

export function isAscii({ source }: Pattern): boolean {
  return /^[\0-\x7f]*$/.test(source);
}

/** Whether the pattern names a newline, alone or in a class, or has the flag by which a dot matches one. */
export function spansLines(pattern: Pattern): boolean {
  const regex = regexOf(pattern);
  const allowsNewline = (token: string): boolean => /^\n|^\\n|^\[(?!\^)(?:\\.|[^\\])*?\\n/s.test(token);
  return /\(\?[a-z]*s[a-z]*[:)]/.test(regex) || (regex.match(CLASS_ESCAPE_OR_NEWLINE) ?? []).some(allowsNewline);
}

function regexOf({ source, literal }: Pattern): string {
  const regex = literal ? source.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&") : source;
  // A program's arguments cannot hold a NUL.
  return regex.replaceAll("\0", "\\x00");
}

function withEitherEnding(regex: string): string {
  return regex.replace(CLASS_ESCAPE_OR_NEWLINE, (token) => (token === "\\n" || token === "\n" ? "(?:\\r?\\n)" : token));
}
