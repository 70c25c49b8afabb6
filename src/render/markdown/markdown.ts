import { sanitize } from "../sanitize.ts";
import { BLANK_LINE, type Line, withGutter } from "../text/line.ts";
import { wrapLines } from "../text/wrap.ts";
import type { Theme } from "../theme/theme.ts";
import { layOutCode, layOutNodes, type MarkdownStyle } from "./layout.ts";
import { parseMarkdown } from "./parse.ts";
import { labelsIn, References } from "./references.ts";
import { type Advance, advance, cutWithinLine, FIRST_SECTION, type Section } from "./sections.ts";

/** A line longer than this is laid out in pieces. */
const MAX_LINE_LENGTH = 6000;
/** Shown, the start of a fence would flicker. */
const FENCE_BEGINNING = /^\s*(`{1,2}|~{1,2})?$/;

/** Only this many of the latest sections with brackets in them are drawn again when a link is defined. */
const MAX_CITING_SECTIONS = 200;

/** A closed section that may use a link which is yet to be defined, and the rows that it has. */
interface UnresolvedSection {
  section: Section;
  labels: ReadonlySet<string>;
  firstRow: number;
  rowCount: number;
}

/**
 * Lays out Markdown at one width as it arrives. Each call works only on the section that is still open, and on those
 * that use a link which has just been defined.
 */
export class MarkdownLayout {
  readonly #width: number;
  readonly #style: MarkdownStyle;
  readonly #gutter: string;
  readonly #lines: Line[] = [];
  readonly #references = new References();
  readonly #citing: UnresolvedSection[] = [];
  /** How many of `#lines` belong to closed sections. */
  #settled = 0;
  #open = FIRST_SECTION;
  #partialLine = "";

  constructor(width: number, style: MarkdownStyle, gutter = "") {
    this.#width = Math.max(1, width - Bun.stringWidth(gutter));
    this.#style = style;
    this.#gutter = gutter;
  }

  /** Adds text, and returns the rows of all that has been added, the first an empty one. The array is reused. */
  append(text: string): readonly Line[] {
    this.#lines.length = this.#settled;
    const pending = this.#partialLine + text;
    let start = 0;
    for (;;) {
      const window = pending.slice(start, start + MAX_LINE_LENGTH);
      const lineEnd = window.indexOf("\n");
      if (lineEnd < 0 && window.length < MAX_LINE_LENGTH) break;
      const length = lineEnd >= 0 ? lineEnd + 1 : window.lastIndexOf(" ") + 1 || wholeCharacters(window);
      const line = clean(window.slice(0, length));
      this.#take(lineEnd >= 0 ? advance(this.#open, line) : cutWithinLine(this.#open, line));
      const defined = this.#open.fence ? undefined : this.#references.learn(line);
      if (defined !== undefined) this.#redrawUsesOf(defined);
      start += length;
    }
    this.#partialLine = pending.slice(start);
    this.#settled = this.#lines.length;

    const { closed, open } = FENCE_BEGINNING.test(this.#partialLine)
      ? { closed: [], open: this.#open }
      : advance(this.#open, clean(this.#partialLine));
    for (const line of [...closed, open].flatMap((section) => this.#draw(section))) this.#lines.push(line);
    return this.#lines;
  }

  #take({ closed, open }: Advance): void {
    for (const section of closed) this.#close(section);
    this.#open = open;
  }

  #close(section: Section): void {
    const [rows, labels] = [this.#draw(section), labelsIn(section)];
    if (labels.size > 0) this.#citing.push({ section, labels, firstRow: this.#lines.length, rowCount: rows.length });
    if (this.#citing.length > MAX_CITING_SECTIONS) this.#citing.shift();
    for (const row of rows) this.#lines.push(row);
  }

  #redrawUsesOf(label: string): void {
    let shift = 0;
    for (const citing of this.#citing) {
      citing.firstRow += shift;
      if (!citing.labels.has(label)) continue;
      const rows = this.#draw(citing.section);
      this.#lines.splice(citing.firstRow, citing.rowCount, ...rows);
      shift += rows.length - citing.rowCount;
      citing.rowCount = rows.length;
    }
  }

  #draw(section: Section): Line[] {
    const [first, ...rest] = section.fence ? this.#code(section) : this.#layOut(section);
    if (!first) return [];
    if (section.seam === "gap") return [BLANK_LINE, first, ...rest];
    return [section.seam === "word" ? { ...first, joint: section.fence ? "" : " " } : first, ...rest];
  }

  /** Colours change no row's width, so code is measured plain and coloured when one of its rows is first shown. */
  #code(section: Section): Line[] {
    let colored: Line[] | undefined;
    return this.#layOut(section).map((line, row) => ({
      ...line,
      colored: () => {
        colored ??= this.#layOut(section, section.fence?.language);
        return colored[row]?.text ?? line.text;
      },
    }));
  }

  #layOut(section: Section, language?: string): Line[] {
    const { fence, text, indent } = section;
    if (fence ? text === "" : text.trim() === "") return [];
    const inset = Math.min(indent, this.#width >> 1);
    const [width, gutter] = [this.#width - inset, this.#gutter + " ".repeat(inset)];
    const lines = fence
      ? layOutCode(text.slice(0, -1), language, width, this.#style)
      : layOutProse(text, this.#references.definitionsFor(section), width, this.#style);
    return withGutter(lines, gutter, gutter);
  }
}

function clean(line: string): string {
  return sanitize(line.replace(/\r?\n?$/, ""));
}

function wholeCharacters(text: string): number {
  return /[\ud800-\udbff]$/.test(text) ? text.length - 1 : text.length;
}

function layOutProse(text: string, definitions: string, width: number, style: MarkdownStyle): Line[] {
  const nodes = parseMarkdown(text + definitions, style.theme);
  // Link definitions parse to nothing, but may be a list of sources that no link uses.
  return nodes.length > 0 ? layOutNodes(nodes, width, style) : wrapLines(style.prose(text.trim()), width);
}

export function plainStyle(theme: Theme, codeIndent = "  "): MarkdownStyle {
  return { theme, codeIndent, prose: (text) => theme.fg("text", text) };
}

/** Finished Markdown as rows. */
export function markdownLines(text: string, width: number, style: MarkdownStyle): Line[] {
  return new MarkdownLayout(width, style)
    .append(`${text}\n`)
    .slice(1)
    .map(({ colored, ...line }) => ({ ...line, text: colored?.() ?? line.text }));
}

export function renderMarkdown(text: string, width: number, theme: Theme): string[] {
  return markdownLines(text, width, plainStyle(theme)).map((line) => line.text);
}
