// Cuts Markdown, line by line, into sections that can each be drawn alone. A section that has been
// closed keeps its text, and an open one is bounded, so streaming costs the same however long the text.

export interface Section {
  /** Set on fenced code. */
  readonly fence?: { marker: string; language: string };
  /** Its lines, each with its line end, less `indent`. */
  readonly text: string;
  readonly lineCount: number;
  /** How far it is set in, being part of a list item that began in an earlier section. */
  readonly indent: number;
  /** How it meets the section before: after an empty row, on the next row, or in the middle of a line. */
  readonly seam: "gap" | "row" | "word";
}

export interface Advance {
  closed: Section[];
  open: Section;
}

export const FIRST_SECTION: Section = { text: "", lineCount: 0, indent: 0, seam: "gap" };

/** Past the first size a section ends at the next natural break; at the second, wherever it is. */
const LONG_LINES = 30;
const MAX_LINES = 120;
const MAX_CHARACTERS = 24_000;

const FENCE = /^( *(?:(?:[-*+]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,})\s*(?:\d+:\d+:)?([\w+#./\\-]*)/;
const LIST_ITEM = /^(?:[-*+]|\d{1,9}[.)]) /;
const TABLE_HEAD = /(?:^|\n)([^\n]*\n[ :|-]*\|[ :|-]*\n)/;

/** Adds one sanitised line to the open section. */
export function advance(open: Section, line: string): Advance {
  return open.fence ? advanceCode(open, open.fence.marker, line) : advanceProse(open, line);
}

/** Ends the open section in the middle of a line that is too long to wait for. */
export function cutWithinLine(open: Section, start: string): Advance {
  const advanced = advance(open, start);
  return { closed: [...advanced.closed, advanced.open], open: continuation(advanced.open, "word") };
}

function advanceCode(open: Section, marker: string, line: string): Advance {
  const bare = line.trim();
  const closes = bare.startsWith(marker) && /^(`+|~+)$/.test(bare) && indentOf(line) < open.indent + 4;
  if (closes) return { closed: [open], open: { ...FIRST_SECTION, indent: open.indent } };
  // A highlighter starts each section afresh, which does least harm between two declarations.
  const atDeclaration = open.text.endsWith("\n\n") && bare !== "" && indentOf(line) <= open.indent;
  if (isFull(open) || (atDeclaration && open.lineCount >= LONG_LINES))
    return begin(open, continuation(open, "row"), line);
  return { closed: [], open: extended(open, line) };
}

function advanceProse(open: Section, line: string): Advance {
  const [, lead, marker, language = ""] = FENCE.exec(line) ?? [];
  if (lead !== undefined && marker !== undefined) {
    const before = lead.trim() === "" ? open : extended(open, lead);
    return { closed: [before], open: { ...FIRST_SECTION, fence: { marker, language }, indent: lead.length } };
  }
  if (line.trim() === "") return { closed: [], open: open.text.endsWith("\n\n") ? open : extended(open, "") };

  const indent = indentOf(line);
  const outermost = indent <= open.indent;
  if (indent < open.indent || (outermost && open.text.endsWith("\n\n"))) {
    return begin(open, { ...FIRST_SECTION, indent }, line);
  }
  if (outermost && open.lineCount >= LONG_LINES && LIST_ITEM.test(line.slice(indent))) {
    return begin(open, continuation(open, "row"), line);
  }
  if (!isFull(open)) return { closed: [], open: extended(open, line) };
  const head = line.includes("|") ? TABLE_HEAD.exec(open.text)?.[1] : undefined;
  return begin(
    open,
    head ? { ...continuation(open, "gap"), text: head } : { ...continuation(open, "row"), indent },
    line,
  );
}

function begin(closed: Section, next: Section, line: string): Advance {
  return { closed: [closed], open: extended(next, line) };
}

function continuation(section: Section, seam: Section["seam"]): Section {
  return { ...section, text: "", lineCount: 0, seam };
}

function extended(section: Section, line: string): Section {
  const text = `${section.text}${line.slice(Math.min(section.indent, indentOf(line)))}\n`;
  return { ...section, text, lineCount: section.lineCount + 1 };
}

function isFull({ lineCount, text }: Section): boolean {
  return lineCount >= MAX_LINES || text.length >= MAX_CHARACTERS;
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
