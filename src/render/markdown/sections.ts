// Cuts Markdown, line by line, into sections that can each be drawn alone. A section that has been
// closed keeps its text, and an open one is bounded, so streaming costs the same however long the text.

import { alignTabs, hasTabs, restoreTabs, tabsAsSpaces } from "../text/tabs.ts";

export interface Section {
  /** Set on fenced code. */
  readonly fence: { marker: string; language: string } | undefined;
  /** Its lines, each with its line end, less `indent`. */
  readonly text: string;
  readonly lineCount: number;
  /** How far it is set in, being part of a list item that began in an earlier section. */
  readonly indent: number;
  /** How it meets the section before: after an empty row, on the next row, or in the middle of a line. */
  readonly seam: "gap" | "row" | "word";
}

export const FIRST_SECTION: Section = { fence: undefined, text: "", lineCount: 0, indent: 0, seam: "gap" };

/** Past the first size a section ends at the next natural break; at the second, wherever it is. */
const LONG_LINES = 30;
const MAX_LINES = 120;
const MAX_CHARACTERS = 24_000;

const FENCE = /^( *(?:(?:[-*+]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,})\s*(?:\d+:\d+:)?([\w+#./\\-]*)/;
const LIST_ITEM = /^(?:[-*+]|\d{1,9}[.)]) /;
const TABLE_HEAD = /(?:^|\n)([^\n]*\n[ :|-]*\|[ :|-]*\n)/;
/** The marks of lists, tasks, quotes and headings, among which a tab is only spacing. */
const OPENING_MARKS = /^(?:[\s#*+>-]|\d{1,9}[.)](?=\s)|\[[ xX]\])+/;
/** So it is on either side of a table's bar, and at the end of a line. */
const PADDING = /(?<=\|)\s+|(?<!\s)\s+(?=\||#*$)/g;

/** Adds one sanitised line to the open section, or closes that and starts another. Returns the one that is open now. */
export function advance(open: Section, line: string, close: (section: Section) => void): Section {
  if (open.fence && closesFence(open, open.fence.marker, line)) {
    close(open);
    return { ...FIRST_SECTION, indent: open.indent };
  }
  const text = open.fence || !hasTabs(line) ? line : withSpacing(line);
  const opening = open.fence ? null : FENCE.exec(text);
  if (opening) {
    const [, lead = "", marker = "", language = ""] = opening;
    close(lead.trim() === "" ? open : extended(open, lead));
    return { ...FIRST_SECTION, fence: { marker, language }, indent: lead.length };
  }
  if (!open.fence && text.trim() === "") return open.text.endsWith("\n\n") ? open : extended(open, "");
  const next = open.fence ? nextCodeSection(open, text) : nextProseSection(open, text);
  if (next) close(open);
  return extended(next ?? open, text);
}

/** Turns the tabs that are not text into spaces. Markdown has a tab stop at every fourth column. */
function withSpacing(line: string): string {
  return line
    .replace(OPENING_MARKS, (marks) => tabsAsSpaces(alignTabs(restoreTabs(marks), 4)))
    .replace(PADDING, tabsAsSpaces);
}

function closesFence({ indent }: Section, marker: string, line: string): boolean {
  return line.includes(marker) && /^\s*(`+|~+)\s*$/.test(line) && indentOf(line) < indent + 4;
}

/** A highlighter starts each section afresh, which does least harm between two declarations. */
function nextCodeSection(open: Section, line: string): Section | undefined {
  const atBreak =
    open.lineCount >= LONG_LINES && open.text.endsWith("\n\n") && line.trim() !== "" && indentOf(line) <= open.indent;
  return atBreak || isFull(open) ? continuation(open, "row") : undefined;
}

function nextProseSection(open: Section, line: string): Section | undefined {
  const indent = indentOf(line);
  const outermost = indent <= open.indent;
  if (indent < open.indent || (outermost && open.text.endsWith("\n\n"))) return { ...FIRST_SECTION, indent };
  if (outermost && open.lineCount >= LONG_LINES && LIST_ITEM.test(line.slice(indent))) return continuation(open, "row");
  if (!isFull(open)) return undefined;
  const head = line.includes("|") ? TABLE_HEAD.exec(open.text)?.[1] : undefined;
  return head ? { ...continuation(open, "gap"), text: head } : { ...continuation(open, "row"), indent };
}

export function continuation(section: Section, seam: Section["seam"]): Section {
  return { ...section, text: "", lineCount: 0, seam };
}

function extended({ fence, text, lineCount, indent, seam }: Section, line: string): Section {
  const bare = indent === 0 ? line : line.slice(Math.min(indent, indentOf(line)));
  return { fence, text: `${text}${bare}\n`, lineCount: lineCount + 1, indent, seam };
}

function isFull({ lineCount, text }: Section): boolean {
  return lineCount >= MAX_LINES || text.length >= MAX_CHARACTERS;
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
