// A tab is laid out as blanks, but must be copied as a tab. So its cells are filled with two spaces that Unicode has
// retired, which wrap and measure like any text, and become ordinary ones on their way to the terminal.

const [FILL, END] = ["\u2000", "\u2001"];
const CELL = /[\u2000\u2001]/g;
const WHOLE_TAB = /\u2000*\u2001/g;
/** What stands between a tab and the one before it, or the start of its line. */
const TABBED_FIELD = /(?<=^|[\t\n])([^\t\n]*)\t/g;

/** Gives each tab four cells, as suits source code. */
export function markTabs(text: string): string {
  return text.replaceAll("\t", FILL.repeat(3) + END);
}

/** Gives each tab the cells up to the next tab stop, so that the columns of a program's output line up. */
export function alignTabs(text: string, stop = 8): string {
  const align = (_all: string, field: string): string =>
    field + END.padStart(stop - (Bun.stringWidth(field) % stop), FILL);
  return text.includes("\t") ? text.replace(TABBED_FIELD, align) : text;
}

export function hasTabs(text: string): boolean {
  return text.includes(END);
}

export function tabsAsSpaces(text: string): string {
  return text.replace(CELL, " ");
}

export function restoreTabs(text: string): string {
  return tabsAsSpaces(text.replace(WHOLE_TAB, "\t"));
}
