// Parses an edit script. Whatever could be read in two ways is rejected, with its line and the fix.

import { UserError } from "../../platform/errors.ts";
import { refusal } from "../files/file-errors.ts";
import { parseHeader } from "./header.ts";
import { type BodyLine, readBody } from "./hunk-body.ts";
import { type HunkHeader, parseHunkHeader } from "./hunk-header.ts";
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

interface Script {
  sections: Section[];
  substitutions: Substitution[];
}

interface Part {
  header: { path: string; tag?: string } | HunkHeader | Pick<Substitution, "pattern" | "paths">;
  line: BodyLine;
  body: BodyLine[];
}

const ENVELOPE = /^\*\*\* (Begin|End) Patch(?: \*\*\*)?$/i;
const APPEND = /^append to (.+):$/i;
const ABORT = /^\*\*\* Abort$/i;
const HEADER_ADVICE = "Start each file with its [path#TAG] line, copied from read or search output.";
const HUNK_ADVICE =
  "This is not a hunk header. Use `replace N..M:`, `delete N..M`, `insert before|after N:`, `insert head|tail:` or `block N` for a range, with new lines on their own rows. If this is file text, put + before it.";
const ROW_ADVICE = "A row needs a hunk above it, such as `replace 3..3:`.";

/** Lines of other patch formats and mistyped headers, which must not end up in the file, and what to write instead. */
const STRAY_LINES: [RegExp, string][] = [
  [
    /^\*\*\* (Add|Delete) File:|^\*\*\* Move to:/i,
    "edit only changes files. Create one with write; move or delete one with bash.",
  ],
  [/^\*\*\* Update File:|^diff --git /i, HEADER_ADVICE],
  [/^@@/, "This is not a unified diff. Write `replace N..M:` and then the new lines, each after a +."],
  [/^-/, "There are no - rows: the range names the old lines. To add a line that starts with -, write +- instead."],
  [/^\[.*\]$|^\[.*#\w*$/, `${HEADER_ADVICE} If this is file text, put + before it.`],
  [/^\d+(\s*(\.\.|-|…|\s)\s*\d+)?:?$/, "A hunk starts with a verb, as in `replace 3..5:` or `delete 3..5`."],
  [/^\s*(replace|delete|insert)(:|\s*\d|\s+(lines?|block|before|after|at|head|tail|top|end|start)\b)/i, HUNK_ADVICE],
  [/^\s*[a-z]+\s+(lines?\s+)?\d+\s*(\.\.+|-|…)\s*\d+\s*(:.*)?$/i, HUNK_ADVICE],
  [/^\s*[a-z]+\s+([a-z]+\s+)?(before|after|block)\s+\d+\s*:?$/i, HUNK_ADVICE],
  [/^\s*(re?pl|del|ins)[a-z]*\s+([a-z]+\s+){0,2}(\d+|head|tail)\s*:?$/i, HUNK_ADVICE],
];

export function parseScript(script: string): Script {
  const lines = script.replace(/^\ufeff/, "").split(/\r?\n/);
  const abort = lines.findIndex((text) => ABORT.test(text.trim()));
  const parts = partsOf(abort < 0 ? lines : lines.slice(0, abort));
  if (parts.length === 0) throw new UserError(`The script is empty. ${HEADER_ADVICE}`);

  const sections = new Map<string, Section>();
  const substitutions: Substitution[] = [];
  let section: Section | undefined;
  for (const [index, { header, line, body }] of parts.entries()) {
    if ("path" in header) {
      const { path, tag } = header;
      section = sections.getOrInsert(path, { path, tag, hunks: [], warnings: [] });
      section.tag ??= tag;
      if (tag && section.tag !== tag) {
        fail(line, `This file already has the tag ${section.tag}. Use one tag for all its hunks.`);
      }
      const next = parts[index + 1];
      if (!next || "path" in next.header) fail(line, "No hunk follows this header. Add one, or drop the header.");
      continue;
    }
    const label = line.text.trim().replace(/\s*:$/, "");
    const { rows, warnings } = readBody(body, fail);
    if ("pattern" in header) {
      const paths = header.paths.length > 0 ? header.paths : [section?.path ?? fail(line, HEADER_ADVICE)];
      if (rows.length === 0) fail(line, "The new text goes in a + row below. A lone + removes each match.");
      substitutions.push({ ...header, paths, label, rows });
      continue;
    }
    if (!section || (!section.tag && header.place.kind !== "tail")) fail(line, HEADER_ADVICE);
    if (header.verb === "delete" && rows.length > 0) {
      fail(line, "delete takes no rows. To put new lines there, use replace.");
    }
    if (header.verb !== "delete" && rows.length === 0) {
      fail(line, `${header.verb} needs at least one + row (a lone + is a blank line). To remove lines, use delete.`);
    }
    section.hunks.push({ ...header, label, rows });
    section.warnings.push(...warnings.map((warning) => `${label}: ${warning}`));
  }
  if (abort >= 0) section?.warnings.push(`The script was read only as far as *** Abort, on line ${abort + 1}.`);
  return { sections: [...sections.values()].filter(({ hunks }) => hunks.length > 0), substitutions };
}

/** Each header, with the rows below it. */
function partsOf(lines: readonly string[]): Part[] {
  const parts: Part[] = [];
  let body: BodyLine[] | undefined;
  for (const [index, text] of lines.entries()) {
    const line = { number: index + 1, text };
    const isBare = text.trim() !== "" && !text.startsWith("+");
    const headers = isBare ? headersOn(text.trim(), (problem) => fail(line, problem)) : undefined;
    if (headers) {
      const opened = headers.map((header): Part => ({ header, line, body: [] }));
      parts.push(...opened);
      body = opened.find(({ header }) => !("path" in header))?.body;
      continue;
    }
    const isComment = "path" in (parts.at(-1)?.header ?? {}) && text.trim().startsWith("#");
    if (isComment) continue;
    const advice = isBare && STRAY_LINES.find(([shape]) => shape.test(text.trimEnd()))?.[1];
    if (advice) fail(line, advice);
    if (body) body.push(line);
    else if (text.trim()) fail(line, parts.length > 0 ? ROW_ADVICE : HEADER_ADVICE);
  }
  return parts;
}

/** `append to` is both a file's header and a hunk's. An envelope's line has none, and only ends a hunk. */
function headersOn(text: string, refuse: (problem: string) => never): Part["header"][] | undefined {
  const unquoted = (path: string): string => path.trim().replace(/^(["'`])(.*)\1$/, "$2");
  const file = parseHeader(text);
  if (file) return [{ ...file, path: unquoted(file.path) }];
  const appendedTo = APPEND.exec(text)?.[1];
  if (appendedTo) return [{ path: unquoted(appendedTo) }, { verb: "insert", place: { kind: "tail" } }];
  if (ENVELOPE.test(text)) return [];
  const header = parseHunkHeader(text, refuse) ?? parseSubstitution(text, refuse);
  return header && [header];
}

function fail({ number, text }: BodyLine, problem: string): never {
  throw refusal(`Script line ${number}, ${JSON.stringify(text.slice(0, 80))}: ${problem}`);
}
