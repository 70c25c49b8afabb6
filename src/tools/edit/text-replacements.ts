// pi's shape of edit: each names its place by quoting it.

import { UserError } from "../../platform/errors.ts";
import { splitLines } from "../output/truncate.ts";
import { narrowSplices } from "../text/line-diff.ts";
import type { Splice } from "../text/splice.ts";
import type { TextChange } from "../text/splice-bytes.ts";
import type { TextView } from "../text/text-view.ts";
import { fold, type Span } from "./fold.ts";

export interface Replacement {
  oldText: string;
  newText: string;
}

interface Match extends Span {
  newText: string;
}

export function replacementChange(
  { text, lines }: Pick<TextView, "text" | "lines">,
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
      open.newText += text.slice(open.to, from) + newText;
      open.to = to;
    } else {
      joined.push({ from: lineStart, to, newText: text.slice(lineStart, from) + newText });
    }
  }
  return joined.map(({ from, to, newText }) => {
    const newline = text.indexOf("\n", to);
    const lineEnd = newline < 0 ? text.length : newline;
    return { from, to: lineEnd, newText: newText + text.slice(to, lineEnd) };
  });
}

function locate(text: string, wanted: string, fail: (problem: string) => never): Span {
  if (wanted === "") fail("oldText is empty. Quote the text beside the place, and repeat it in newText.");
  const onlyPosition = (haystack: string, needle: string): number => {
    const at = haystack.indexOf(needle);
    if (at < 0 || haystack.indexOf(needle, at + 1) < 0) return at;
    return fail("oldText occurs more than once. Include more of the text around it.");
  };
  const exact = onlyPosition(text, wanted);
  if (exact >= 0) return { from: exact, to: exact + wanted.length };

  const folded = fold(text);
  const needle = fold(wanted).text;
  const at = needle ? onlyPosition(folded.text, needle) : -1;
  const span = at >= 0 ? folded.originalOf({ from: at, to: at + needle.length }) : undefined;
  return span ?? fail("oldText is not in the file. Read the file and copy the text exactly, without the N: prefixes.");
}
