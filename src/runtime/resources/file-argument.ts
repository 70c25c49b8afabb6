/** A file name as it was typed, completed or dropped after a command: perhaps quoted, perhaps behind an `@`. */
export function fileArgument(args: string): string {
  const word = args.replace(/^@/, "");
  return /^(["'])(.*)\1$/.exec(word)?.[2] ?? (process.platform === "win32" ? word : word.replaceAll("\\ ", " "));
}
