import { isHunkHeader } from "./hunk-header.ts";

export interface BodyLine {
  /** Its line in the script. */
  number: number;
  text: string;
}

interface Body {
  rows: string[];
  warnings: string[];
}

const ROW_NUMBER = /^[ *]?\d+:/;
/** `1: "one",` is more likely an entry of a map than a row copied from read. */
const LONE_VALUE = /^\s*("[^"]*"|'[^']*'|-?[\d.]+),?\s*$/;

/** The rows under a hunk header: all marked with +, or, from a model that forgot the marks, none. */
export function readBody(lines: readonly BodyLine[], fail: (line: BodyLine, problem: string) => never): Body {
  const hasText = ({ text }: BodyLine): boolean => text.trim() !== "";
  const body = lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1);
  const unmarked = body.filter(({ text }) => !text.startsWith("+"));
  if (body.length > 0 && unmarked.length === body.length) return unmarkedBody(body.map(({ text }) => text));

  const stray = unmarked.find(hasText);
  if (stray) fail(stray, "Other rows of this hunk start with +, and this one does not. Put + before every new line.");
  const rows = body.map(({ text }) => (text.startsWith("+") ? text.slice(1) : text));
  const warnings = [];
  if (unmarked.length > 0) warnings.push("blank lines between its rows were kept. Write a blank row as a lone +.");
  if (rows.some(isHunkHeader)) warnings.push("a + row that looks like a hunk header was written as file text.");
  return { rows, warnings };
}

function unmarkedBody(rows: string[]): Body {
  const filled = rows.filter((row) => row.trim());
  const withoutNumber = (row: string): string => row.replace(ROW_NUMBER, "");
  const isNumbered =
    filled.every((row) => ROW_NUMBER.test(row)) && !filled.every((row) => LONE_VALUE.test(withoutNumber(row)));
  const treatment = isNumbered ? "less their N: prefixes" : "as they stand";
  return {
    rows: isNumbered ? rows.map(withoutNumber) : rows,
    warnings: [`its rows have no +, and were written ${treatment}. Start each row with +.`],
  };
}
