import { sanitize } from "../sanitize.ts";
import { BLANK_LINE, type Line, shownText, withColors, withGutter } from "../text/line.ts";
import { markTabs, tabsAsSpaces } from "../text/tabs.ts";
import { wrapLines } from "../text/wrap.ts";
import type { Theme } from "../theme/theme.ts";
import type { ThemeToken } from "../theme/tokens.ts";
import { layOutCode, MarkdownParser, type MarkdownStyle } from "./parse.ts";
import { advance, continuation, FIRST_SECTION, type Section } from "./sections.ts";

/** A line longer than this is laid out in pieces. */
const MAX_LINE_LENGTH = 6000;
/** Shown, the start of a fence would flicker. */
const FENCE_BEGINNING = /^\s*(`{1,2}|~{1,2})?$/;
/** A reference link, `[text][label]`, has its address on a line of its own, usually in a later section. */
const DEFINITION = /^ {0,3}\[([^[\]\n]{1,200})\]:[^\S\n]+(<?https?:\/\/\S+)/gm;
const LABEL = /\[([^[\]\n]{1,200})\](?![(:])/g;

/** Lays out Markdown at one width as it arrives. Each call works only on what is new, and on the open section. */
export class MarkdownLayout {
  private readonly parser: MarkdownParser;
  private readonly closed: { section: Section; rows: Line[]; labels?: string[] }[] = [];
  /** The address of each label. Its first definition stands. */
  private readonly links = new Map<string, string>();
  /** The rows of the closed sections, and after the first `settled` of them, those of the open one. */
  private lines: Line[] = [];
  private settled = 0;
  private open = FIRST_SECTION;
  private partialLine = "";

  constructor(
    private readonly width: number,
    private readonly style: MarkdownStyle,
    private readonly gutter = "",
  ) {
    this.parser = new MarkdownParser(style);
  }

  /** Adds text, and returns the rows of all that has been added, the first an empty one. The array is reused. */
  append(text: string): readonly Line[] {
    const pending = this.partialLine + text;
    const end = pending.lastIndexOf("\n") + 1;
    const knownLinks = this.links.size;
    this.lines.length = this.settled;
    for (const line of clean(pending.slice(0, end)).split("\n").slice(0, -1)) {
      const rest = this.cutIfLong(line);
      this.open = advance(this.open, rest, this.close);
      if (!this.open.fence && rest.includes("]:")) this.define(rest);
    }
    this.partialLine = this.cutIfLong(pending.slice(end));
    if (this.links.size > knownLinks) this.redrawUsesOf(new Set(this.links.keys().drop(knownLinks)));
    this.settled = this.lines.length;

    const show = (section: Section): unknown => this.lines.push(...this.draw(section));
    const partial = clean(this.partialLine.replace(/\r$/, ""));
    show(FENCE_BEGINNING.test(partial) ? this.open : advance(this.open, partial, show));
    return this.lines;
  }

  private readonly close = (section: Section): void => {
    const rows = this.draw(section);
    this.closed.push({ section, rows });
    this.lines.push(...rows);
  };

  /** Closes a section for each piece of a line that is too long to wait for, and returns the rest. */
  private cutIfLong(line: string): string {
    let rest = line;
    while (rest.length >= MAX_LINE_LENGTH) {
      const window = rest.slice(0, MAX_LINE_LENGTH).replace(/[\ud800-\udbff]$/, "");
      const length = window.lastIndexOf(" ") + 1 || window.length;
      const cut = advance(this.open, clean(rest.slice(0, length)), this.close);
      this.close(cut);
      this.open = continuation(cut, "word");
      rest = rest.slice(length);
    }
    return rest;
  }

  private define(line: string): void {
    for (const [, label = "", address = ""] of line.matchAll(DEFINITION)) {
      this.links.getOrInsert(label.toLowerCase(), address);
    }
  }

  private redrawUsesOf(labels: ReadonlySet<string>): void {
    for (const closed of this.closed) {
      closed.labels ??= labelsIn(closed.section);
      if (closed.labels.some((label) => labels.has(label))) closed.rows = this.draw(closed.section);
    }
    this.lines = this.closed.flatMap(({ rows }) => rows);
  }

  private draw(section: Section): Line[] {
    const { fence, text, indent, seam } = section;
    if (fence ? text === "" : text.trim() === "") return [];
    const room = Math.max(1, this.width - this.gutter.length);
    const inset = Math.min(indent, room >> 1);
    const gutter = this.gutter + " ".repeat(inset);
    const code = (language?: string): Line[] =>
      layOutCode(text, language, room - inset - this.style.codeIndent, this.style, gutter);
    const rows = fence
      ? withColors(code(), () => code(fence.language))
      : withGutter(this.prose(section, room - inset), gutter, gutter);
    if (seam === "gap" && rows[0]) rows.unshift(BLANK_LINE);
    else if (seam === "word" && rows[0]) rows[0] = { ...rows[0], joint: fence ? "" : " " };
    return rows;
  }

  private prose(section: Section, width: number): Line[] {
    const used = this.links.size === 0 ? [] : labelsIn(section).filter((label) => this.links.has(label));
    const definitions = used.map((label) => `\n[${label}]: ${this.links.get(label)}`).join("");
    const rows = this.parser.layOut(section.text + definitions, width);
    // Link definitions parse to nothing, but may be a list of sources that no link uses.
    return rows ?? wrapLines(this.style.prose(section.text.trim()), width);
  }
}

function clean(text: string): string {
  return sanitize(markTabs(text));
}

/** Whatever in a section may be the label of a link. */
function labelsIn({ fence, text }: Section): string[] {
  return fence ? [] : Array.from(text.matchAll(LABEL), ([, label = ""]) => label.toLowerCase());
}

export function plainStyle(theme: Theme, color: ThemeToken = "text"): MarkdownStyle {
  return { theme, codeIndent: 2, prose: (text) => theme.fg(color, text) };
}

/** Finished Markdown as rows. */
export function markdownLines(text: string, width: number, style: MarkdownStyle): Line[] {
  return new MarkdownLayout(width, style).append(`${text}\n`).slice(1);
}

export function renderMarkdown(text: string, width: number, theme: Theme): string[] {
  return markdownLines(text, width, plainStyle(theme)).map((line) => tabsAsSpaces(shownText(line)));
}
