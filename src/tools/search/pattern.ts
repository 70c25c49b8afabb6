export interface Pattern {
  source: string;
  ignoreCase?: boolean | undefined;
  literal?: boolean | undefined;
}

/** ripgrep's arguments for a pattern, which matches the same in files with LF and with CRLF. */
export function patternArguments({ source, ignoreCase, literal }: Pattern): string[] {
  const regex = literal ? source.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&") : source;
  const eitherEnding = regex.replace(/\[(?:\\.|[^\]\\])*\]|\\.|\n/gs, (token) =>
    token === "\\n" || token === "\n" ? "(?:\\r?\\n)" : token,
  );
  return [
    // Look-around and back-references need PCRE2, which is chosen only when the faster engine refuses the pattern.
    "--engine=auto",
    "--crlf",
    ...(ignoreCase ? ["--ignore-case"] : []),
    ...(eitherEnding === regex ? [] : ["--multiline"]),
    `--regexp=${eitherEnding}`,
  ];
}
