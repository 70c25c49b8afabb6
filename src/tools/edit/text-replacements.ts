// pi's shape of edit: each names its place by quoting it.

import { UserError } from "../../platform/errors.ts";
import { splitLines } from "../output/truncate.ts";
import { narrowSplices } from "../text/line-diff.ts";
import type { Splice } from "../text/splice.ts";
import type { TextChange } from "../text/splice-bytes.ts";
import type { TextView } from "../text/text-view.ts";

export interface Replacement {
  oldText: string;
  newText: string;
}

interface Match {
  from: number;
  to: number;
  newText: string;
}

export function replacementChange(
  { text, lines }: Omit<TextView, "bytesAfter">,
  edits: readonly Replacement[],
  name: string,
): TextChange {
  const fail = (index: number, problem: string): never => {
    throw new UserError(`Nothing was changed. ${name}, edits[${index}]: ${problem}`);
  };
  const matches = edits
    .map(({ oldText, newText }, index) => ({
      index,
      ...locate(text, withLf(oldText), (problem) => fail(index, problem)),
      newText: withLf(newText),
    }))
    .sort((a, b) => a.from - b.from);
  for (const [position, { from, index }] of matches.entries()) {
    const previous = matches[position - 1];
    if (previous && from < previous.to) fail(index, `it overlaps edits[${previous.index}]. Make the two one edit.`);
  }

  let endsWithNewline: boolean | undefined;
  let start = 0;
  let counted = 0;
  const splices = wholeLineMatches(text, matches).map(({ from, to, newText }): Splice => {
    start += newlinesIn(text.slice(counted, from));
    counted = from;
    if (to < text.length) return { start, removed: newlinesIn(text.slice(from, to)) + 1, rows: newText.split("\n") };
    endsWithNewline = newText === "" || newText.endsWith("\n");
    return { start, removed: lines.length - start, rows: splitLines(newText) };
  });
  return { splices: narrowSplices(lines, splices), endsWithNewline };
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function newlinesIn(text: string): number {
  return text.split("\n").length - 1;
}

/** The matches widened to the lines that they touch, with those that share a line made one. */
function wholeLineMatches(text: string, matches: readonly Match[]): Match[] {
  const joined: Match[] = [];
  for (const { from, to, newText } of matches) {
    const lineStart = from === 0 ? 0 : text.lastIndexOf("\n", from - 1) + 1;
    const open = joined.at(-1);
    if (open && open.to >= lineStart) {
      Object.assign(open, { to, newText: open.newText + text.slice(open.to, from) + newText });
    } else joined.push({ from: lineStart, to, newText: text.slice(lineStart, from) + newText });
  }
  return joined.map(({ from, to, newText }) => {
    const newline = text.indexOf("\n", to);
    const lineEnd = newline < 0 ? text.length : newline;
    return { from, to: lineEnd, newText: newText + text.slice(to, lineEnd) };
  });
}

function locate(text: string, wanted: string, fail: (problem: string) => never): Omit<Match, "newText"> {
  if (wanted === "") fail("oldText is empty. Quote the text beside the place, and repeat it in newText.");
  const onlyPosition = (haystack: string, needle: string): number => {
    const at = haystack.indexOf(needle);
    if (at < 0 || haystack.indexOf(needle, at + 1) < 0) return at;
    return fail("oldText occurs more than once. Include more of the text around it.");
  };
  const exact = onlyPosition(text, wanted);
  if (exact >= 0) return { from: exact, to: exact + wanted.length };

  const { folded, origins } = fold(text);
  const needle = fold(wanted).folded;
  const at = needle ? onlyPosition(folded, needle) : -1;
  const [first, last] = [origins[at], origins[at + needle.length - 1]];
  // A match that begins or ends inside one character, such as a ligature, would take more than was quoted.
  const isWhole = first !== origins[at - 1] && last !== origins[at + needle.length];
  if (at >= 0 && first && last && isWhole) return { from: first.from, to: last.to };
  return fail("oldText is not in the file. Read the file and copy the text exactly, without the N: prefixes.");
}

const LOOKALIKES: [RegExp, string][] = [
  [/[\u2018-\u201b]/g, "'"],
  [/[\u201c-\u201f]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, "-"],
];

/** Text without the differences that models cannot see, and the span of the original behind each of its units. */
function fold(text: string): { folded: string; origins: Omit<Match, "newText">[] } {
  const origins: Omit<Match, "newText">[] = [];
  const folded = text.replace(
    /((?<![ \t])[ \t]+(?=\n))|\P{M}\p{M}*|\p{M}+/gu,
    (cluster, trailingBlanks: string | undefined, from: number) => {
      if (trailingBlanks) return "";
      const isAscii = cluster.length === 1 && cluster < "\x80";
      const plain = isAscii
        ? cluster
        : LOOKALIKES.reduce((form, [like, as]) => form.replace(like, as), cluster.normalize("NFKC"));
      const origin = { from, to: from + cluster.length };
      for (let unit = 0; unit < plain.length; unit++) origins.push(origin);
      return plain;
    },
  );
  return { folded, origins };
}
