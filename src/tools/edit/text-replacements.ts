// pi's shape of edit: each names its place by quoting it.

import { refusal } from "../files/file-errors.ts";
import { splitLines } from "../output/truncate.ts";
import { narrowSplices } from "../text/line-diff.ts";
import type { Splice } from "../text/splice.ts";
import type { TextChange } from "../text/splice-bytes.ts";
import type { TextView } from "../text/text-view.ts";
import { fold, type Span } from "./fold.ts";

export interface Replacement {
  oldText: string;
  newText: string;
  replaceAll?: boolean | undefined;
}

export interface Match extends Span {
  newText: string;
  /** What messages call its edit. */
  label: string;
}

type Text = Pick<TextView, "text" | "lines">;

/** `replaceAll` passes over the matches that are hidden from the model. */
export function replacementChange(
  file: Text,
  edits: readonly Replacement[],
  name: string,
  isHidden = (_: Span): boolean => false,
): TextChange {
  const matches = edits.flatMap((edit, index) => {
    const label = `edits[${index}]`;
    const fail = (problem: string): never => {
      throw refusal(`${name}, ${label}: ${problem}`);
    };
    const [wanted = "", newText = ""] = [edit.oldText, edit.newText].map((text) => text.replaceAll("\r\n", "\n"));
    const all = edit.replaceAll && wanted ? [...file.text.matchAll(new RegExp(RegExp.escape(wanted), "g"))] : [];
    const spans = all.map(({ index: from }) => ({ from, to: from + wanted.length })).filter((span) => !isHidden(span));
    if (spans.length === 0) spans.push(locate(file.text, wanted, fail));
    return spans.map((span) => ({ ...span, newText, label }));
  });
  return changeOfMatches(file, matches, name);
}

export function changeOfMatches({ text, lines }: Text, unordered: readonly Match[], name: string): TextChange {
  const matches = unordered.toSorted((a, b) => a.from - b.from);
  for (const [position, { to, label }] of matches.entries()) {
    const next = matches[position + 1];
    if (next && next.from < to) throw refusal(`${name}, ${next.label}: it overlaps ${label}. Make the two one edit.`);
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

function newlinesIn(text: string): number {
  return text.split("\n").length - 1;
}

/** The matches widened to the lines that they touch, with those that share a line made one. */
function wholeLineMatches(text: string, matches: readonly Match[]): Omit<Match, "label">[] {
  const joined: Omit<Match, "label">[] = [];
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
    return fail("oldText occurs more than once. Include more of the text around it, or set replaceAll.");
  };
  const exact = onlyPosition(text, wanted);
  if (exact >= 0) return { from: exact, to: exact + wanted.length };

  const folded = fold(text);
  const needle = fold(wanted).text;
  const at = needle ? onlyPosition(folded.text, needle) : -1;
  const span = at >= 0 ? folded.originalOf({ from: at, to: at + needle.length }) : undefined;
  return span ?? fail("oldText is not in the file. Read the file and copy the text exactly, without the N: prefixes.");
}
