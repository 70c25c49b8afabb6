import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";

/** Where and how JSON text first goes wrong. It never quotes the text, which may hold a credential. */
export function describeSyntaxError(text: string, comments: boolean): string | undefined {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: !comments, allowTrailingComma: comments });
  const [first] = errors;
  if (!first) return undefined;
  const before = text.slice(0, first.offset);
  if (/,\s*$/.test(before) && /^[}\]]/.test(text.slice(first.offset))) {
    return `a trailing comma at line ${before.trimEnd().split("\n").length}`;
  }
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  return `${cause.toLowerCase()} at line ${before.split("\n").length}`;
}
