// Parses an edit script. Whatever could be read in two ways is rejected, with its line and the fix.

import { UserError } from "../../platform/errors.ts";
import { parseHeader } from "./header.ts";
import { type BodyLine, readBody } from "./hunk-body.ts";
import { type HunkHeader, looksLikeHunkHeader, parseHunkHeader } from "./hunk-header.ts";
import { parseSubstitution, type Substitution } from "./substitution.ts";

export interface Hunk extends HunkHeader {
  /** The header as it was written, for messages. */
  label: string;
  rows: string[];
}

export interface Section {
  path: string;
  /** Only `append to` needs none. */
  tag: string | undefined;
  hunks: Hunk[];
  warnings: string[];
}

export interface Script {
  sections: Section[];
  substitutions: Substitution[];
}

type Header = HunkHeader | Pick<Substitution, "pattern" | "paths">;

const ENVELOPE = /^\*\*\* (Begin|End) Patch(?: \*\*\*)?$/i;
const APPEND = /^append to (.+):$/i;
const ABORT = /^\*\*\* Abort$/i;
const HEADER_ADVICE = "Start each file with its [path#TAG] line, copied from read or search output.";

/** Lines of other patch formats, and what to write instead. */
const FOREIGN_LINES: [RegExp, string][] = [
  [
    /^\*\*\* (Add|Delete) File:|^\*\*\* Move to:/i,
    "edit only changes files. Create one with write; move or delete one with bash.",
  ],
  [/^\*\*\* Update File:|^diff --git /i, HEADER_ADVICE],
  [/^@@/, "This is not a unified diff. Write `replace N..M:` and then the new lines, each after a +."],
  [/^-/, "There are no - rows: the range names the old lines. To add a line that starts with -, write +- instead."],
  [/^\[.*\]$|^\[.*#\w*$/, `${HEADER_ADVICE} If this is file text, put + before it.`],
  [/^\d+(\s*(\.\.|-|…|\s)\s*\d+)?:?$/, "A hunk starts with a verb, as in `replace 3..5:` or `delete 3..5`."],
];

export function parseScript(script: string): Script {
  const parser = new ScriptParser();
  for (const [index, text] of script
    .replace(/^\ufeff/, "")
    .split(/\r?\n/)
    .entries()) {
    if (ABORT.test(text.trim())) {
      return parser.finish(`The script was read only as far as *** Abort, on line ${index + 1}.`);
    }
    parser.take({ number: index + 1, text });
  }
  return parser.finish();
}

class ScriptParser {
  readonly #sections = new Map<string, Section>();
  readonly #substitutions: Substitution[] = [];
  #section: Section | undefined;
  /** The header of the section, until it has a hunk. */
  #bareHeader: BodyLine | undefined;
  #open: { header: Header; line: BodyLine; body: BodyLine[] } | undefined;

  take(line: BodyLine): void {
    const text = line.text.trim();
    if (!text || line.text.startsWith("+")) {
      this.#takeRow(line);
      return;
    }
    const { path, tag } = parseHeader(text) ?? {};
    const refuse = (problem: string): never => fail(line, problem);
    const header = parseHunkHeader(text, refuse) ?? parseSubstitution(text, refuse);
    const appendedTo = APPEND.exec(text)?.[1];
    if (path && tag) this.#openSection(path, tag, line);
    else if (appendedTo) {
      this.#openSection(appendedTo, undefined, line);
      this.#openHunk({ verb: "insert", place: { kind: "tail" } }, line);
    } else if (header) this.#openHunk(header, line);
    else if (ENVELOPE.test(text)) this.#closeHunk();
    else if (!(this.#bareHeader && text.startsWith("#"))) this.#takeBareRow(line);
  }

  finish(warning?: string): Script {
    this.#closeSection();
    if (!this.#section && this.#substitutions.length === 0)
      throw new UserError(`The script is empty. ${HEADER_ADVICE}`);
    if (warning) this.#section?.warnings.push(warning);
    const sections = [...this.#sections.values()].filter(({ hunks }) => hunks.length > 0);
    return { sections, substitutions: this.#substitutions };
  }

  #takeBareRow(line: BodyLine): void {
    const advice = FOREIGN_LINES.find(([shape]) => shape.test(line.text.trimEnd()))?.[1];
    if (advice) fail(line, advice);
    if (looksLikeHunkHeader(line.text)) {
      fail(
        line,
        "This is not a hunk header. Use `replace N..M:`, `delete N..M`, `insert before|after N:`, `insert head|tail:` " +
          "or `block N` for a range, with new lines on their own rows. If this is file text, put + before it.",
      );
    }
    this.#takeRow(line);
  }

  #takeRow(line: BodyLine): void {
    if (this.#open) this.#open.body.push(line);
    else if (line.text.trim()) {
      fail(line, this.#section ? "A row needs a hunk above it, such as `replace 3..3:`." : HEADER_ADVICE);
    }
  }

  #openSection(written: string, tag: string | undefined, line: BodyLine): void {
    this.#closeSection();
    const path = written.trim().replace(/^(["'`])(.*)\1$/, "$2");
    const section = this.#sections.get(path) ?? { path, tag, hunks: [], warnings: [] };
    section.tag ??= tag;
    if (tag && section.tag !== tag)
      fail(line, `This file already has the tag ${section.tag}. Use one tag for all its hunks.`);
    this.#sections.set(path, section);
    this.#section = section;
    this.#bareHeader = line;
  }

  #closeSection(): void {
    this.#closeHunk();
    if (this.#bareHeader) fail(this.#bareHeader, "No hunk follows this header. Add one, or drop the header.");
  }

  #openHunk(header: Header, line: BodyLine): void {
    if (!this.#section && !("paths" in header && header.paths.length > 0)) fail(line, HEADER_ADVICE);
    this.#closeHunk();
    this.#bareHeader = undefined;
    this.#open = { header, line, body: [] };
  }

  #closeHunk(): void {
    if (!this.#open) return;
    const { header, line, body } = this.#open;
    this.#open = undefined;
    const label = line.text.trim().replace(/\s*:$/, "");
    const { rows, warnings } = readBody(body, fail);
    if ("pattern" in header) {
      if (rows.length === 0) fail(line, "The new text goes in a + row below. A lone + removes each match.");
      const paths = header.paths.length > 0 ? header.paths : [this.#section?.path ?? ""];
      this.#substitutions.push({ ...header, paths, label, rows });
      return;
    }
    if (header.verb === "delete" && rows.length > 0) {
      fail(line, "delete takes no rows. To put new lines there, use replace.");
    }
    if (header.verb !== "delete" && rows.length === 0) {
      fail(line, `${header.verb} needs at least one + row (a lone + is a blank line). To remove lines, use delete.`);
    }
    if (!this.#section?.tag && header.place.kind !== "tail") fail(line, HEADER_ADVICE);
    this.#section?.hunks.push({ ...header, label, rows });
    this.#section?.warnings.push(...warnings.map((warning) => `${label}: ${warning}`));
  }
}

function fail({ number, text }: BodyLine, problem: string): never {
  throw new UserError(`Nothing was changed. Script line ${number}, ${JSON.stringify(text.slice(0, 80))}: ${problem}`);
}
