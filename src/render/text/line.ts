import { sliceColumns, textWidth } from "./width.ts";

/** One row of styled text, with what copying needs to know about it. */
export interface Line {
  readonly text: string;
  /** How many cells at its start are decoration. */
  readonly margin?: number;
  /** How many spaces at its end only fill the row. */
  readonly padding?: number;
  /** Set on a row that continues the one above: what wrapping took out between them. */
  readonly joint?: string;
  /** Set on a row that is decoration as a whole. */
  readonly ornament?: boolean;
  /** `text` with its syntax colours, which are costly and so worked out only for rows that are shown. */
  readonly colored?: () => string;
}

export function shownText(line: Line): string {
  return line.colored?.() ?? line.text;
}

/** Colours change no row's width, so code is measured plain, and drawn in colour when one of its rows is first shown. */
export function withColors(plain: readonly Line[], drawColored: () => readonly Line[]): Line[] {
  let colored: readonly Line[] | undefined;
  const rowAt = (y: number): string => {
    colored ??= drawColored();
    return (colored[y] ?? plain[y] ?? BLANK_LINE).text;
  };
  return plain.map((line, y) => ({ ...line, colored: () => rowAt(y) }));
}

export const BLANK_LINE: Line = { text: "" };

/** Puts decoration, which is never copied, before each row. */
export function withGutter<T extends Line>(lines: readonly T[], first: string, rest?: string): T[] {
  const width = textWidth(first);
  const following = rest ?? " ".repeat(width);
  return lines.map((line, index) => {
    const gutter = index === 0 ? first : following;
    const colored = line.colored && (() => gutter + shownText(line));
    return { ...line, text: gutter + line.text, margin: width + (line.margin ?? 0), colored };
  });
}

/** Hangs rows from a list marker. The marker is copied, and so is the indentation of what nests below it. */
export function withMarker(lines: readonly Line[], marker: string): Line[] {
  const indent = " ".repeat(textWidth(marker));
  return lines.map((line, index) => ({
    ...line,
    text: (index === 0 ? marker : indent) + line.text,
    margin: line.margin || line.joint !== undefined ? indent.length + (line.margin ?? 0) : 0,
  }));
}

/** Groups of rows with an empty row between each two. */
export function spaced(groups: readonly (readonly Line[])[]): Line[] {
  return groups.filter((group) => group.length > 0).flatMap((group, index) => (index ? [BLANK_LINE, ...group] : group));
}

/** Fills a row to `width`, for a background to be painted over all of it. */
export function filled(line: Line, width: number, paint: (text: string) => string): Line {
  const padding = Math.max(0, width - textWidth(line.text));
  return { ...line, text: paint(line.text + " ".repeat(padding)), padding };
}

/** What a row says between two columns, without its styles and decoration. */
export function contentOf(line: Line, start = 0, end = Number.POSITIVE_INFINITY): string {
  if (line.ornament) return "";
  const plain = Bun.stripANSI(line.text);
  return sliceColumns(plain.slice(0, plain.length - (line.padding ?? 0)), Math.max(start, line.margin ?? 0), end);
}

/** The first and last of the rows that one line was wrapped into, given any of them. */
export function wrappedRange(rows: readonly Line[], row: number): [first: number, last: number] {
  let [first, last] = [row, row];
  while (first > 0 && rows[first]?.joint !== undefined) first--;
  while (rows[last + 1]?.joint !== undefined) last++;
  return [first, last];
}
