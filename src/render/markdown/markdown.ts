import { sanitize } from "../sanitize.ts";
import { BLANK_LINE, type Line, withGutter } from "../text/line.ts";
import { wrapLines } from "../text/wrap.ts";
import type { Theme } from "../theme/theme.ts";
import { layOutCode, layOutNodes, type MarkdownStyle } from "./layout.ts";
import { parseMarkdown } from "./parse.ts";
import { type Advance, advance, cutWithinLine, FIRST_SECTION, type Section } from "./sections.ts";

/** A line longer than this is laid out in pieces. */
const MAX_LINE_LENGTH = 6000;
/** Shown, the start of a fence would flicker. */
const FENCE_BEGINNING = /^\s*(`{1,2}|~{1,2})?$/;

/** Lays out Markdown at one width as it arrives. Each call works only on the section that is still open. */
export class MarkdownLayout {
  readonly #width: number;
  readonly #style: MarkdownStyle;
  readonly #gutter: string;
  readonly #lines: Line[] = [];
  /** How many of `#lines` are final. */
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
      const line = window.slice(0, length);
      this.#take(lineEnd >= 0 ? advance(this.#open, clean(line)) : cutWithinLine(this.#open, clean(line)));
      start += length;
    }
    this.#partialLine = pending.slice(start);
    this.#settled = this.#lines.length;

    const { closed, open } = FENCE_BEGINNING.test(this.#partialLine)
      ? { closed: [], open: this.#open }
      : advance(this.#open, clean(this.#partialLine));
    for (const section of [...closed, open]) this.#draw(section);
    return this.#lines;
  }

  #take({ closed, open }: Advance): void {
    for (const section of closed) this.#draw(section);
    this.#open = open;
  }

  #draw(section: Section): void {
    const [first, ...rest] = section.fence ? this.#code(section) : this.#layOut(section);
    if (!first) return;
    if (section.seam === "gap") this.#lines.push(BLANK_LINE);
    this.#lines.push(section.seam === "word" ? { ...first, joint: section.fence ? "" : " " } : first);
    for (const line of rest) this.#lines.push(line);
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

  #layOut({ fence, text, indent }: Section, language?: string): Line[] {
    if (fence ? text === "" : text.trim() === "") return [];
    const inset = Math.min(indent, this.#width >> 1);
    const [width, gutter] = [this.#width - inset, this.#gutter + " ".repeat(inset)];
    const lines = fence
      ? layOutCode(text.slice(0, -1), language, width, this.#style)
      : layOutProse(text, width, this.#style);
    return withGutter(lines, gutter, gutter);
  }
}

function clean(line: string): string {
  return sanitize(line.replace(/\r?\n?$/, ""));
}

function wholeCharacters(text: string): number {
  return /[\ud800-\udbff]$/.test(text) ? text.length - 1 : text.length;
}

function layOutProse(text: string, width: number, style: MarkdownStyle): Line[] {
  const nodes = parseMarkdown(text, style.theme);
  // Link definitions parse to nothing, and their uses are in other sections: the reader needs to see them.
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
