// An edit as people and programs see it: rows for the interface, and a unified patch.

import type { EditDetails } from "../details.ts";
import type { FileVersion, NamedChange } from "../files/file-change.ts";
import { splitLines } from "../output/truncate.ts";
import { decodeText } from "../text/encoding.ts";
import { diffLines } from "../text/line-diff.ts";

const CONTEXT_LINES = 4;
const NO_NEWLINE = "\n\\ No newline at end of file";

export interface TextVersions {
  name: string;
  /** Empty for a new file. */
  before: string;
  after: string;
}

export interface HunkRow {
  sign: "+" | "-" | " ";
  /** Where the row is, or would be, in each version. */
  oldNumber: number;
  newNumber: number;
  /** An unended last line is followed by a line feed and the patch format's remark. */
  text: string;
}

export function textVersionsOf({ name, before, after }: Omit<NamedChange, "path">): TextVersions {
  const textOf = (version: FileVersion | undefined): string =>
    version ? (decodeText(version.bytes)?.text ?? `(binary, ${version.bytes.length} bytes)\n`) : "";
  return { name, before: textOf(before), after: textOf(after) };
}

export function describeChanges(files: readonly TextVersions[]): Omit<EditDetails, "snapshots"> {
  const described = files.map(({ name, before, after }) => ({ name, hunks: hunksOf(before, after) }));
  const diffOf = (hunks: HunkRow[][]): string => hunks.map((rows) => rows.map(displayRow).join("\n")).join("\n ...\n");
  const firstChange = described[0]?.hunks[0]?.find(({ sign }) => sign !== " ");
  return {
    diff: described.map(({ name, hunks }) => (files.length > 1 ? `[${name}]\n` : "") + diffOf(hunks)).join("\n"),
    patch: described.map(({ name, hunks }) => `--- ${name}\n+++ ${name}\n${hunks.map(patchHunk).join("")}`).join(""),
    ...(firstChange && { firstChangedLine: firstChange.newNumber }),
    paths: files.map(({ name }) => name),
  };
}

/** An unended last line carries the patch format's remark, so that it differs from the same line with an ending. */
function patchLines(text: string): string[] {
  const lines = splitLines(text);
  return text === "" || text.endsWith("\n") ? lines : lines.with(-1, lines.at(-1) + NO_NEWLINE);
}

/** @public Plugins reach it through `lineDiff`. */
export function hunksOf(oldText: string, newText: string, contextLines = CONTEXT_LINES): HunkRow[][] {
  const [before, after] = [patchLines(oldText), patchLines(newText)];
  let oldNumber = 1;
  let newNumber = 1;
  const take = (sign: HunkRow["sign"], texts: readonly string[]): HunkRow[] =>
    texts.map((text) => ({
      sign,
      text,
      oldNumber: sign === "+" ? oldNumber : oldNumber++,
      newNumber: sign === "-" ? newNumber : newNumber++,
    }));
  const context = (end: number): HunkRow[] => take(" ", before.slice(oldNumber - 1, end));

  const hunks: HunkRow[][][] = [];
  const splices = diffLines(before, after);
  for (const [index, { start, removed, rows }] of splices.entries()) {
    const skipped = start - contextLines - (oldNumber - 1);
    if (index === 0 || skipped > 0) hunks.push([]);
    oldNumber += Math.max(0, skipped);
    newNumber += Math.max(0, skipped);
    const end = start + removed;
    const trailingEnd = Math.min(end + contextLines, splices[index + 1]?.start ?? before.length);
    hunks.at(-1)?.push(context(start), take("-", before.slice(start, end)), take("+", rows), context(trailingEnd));
  }
  return hunks.map((runs) => runs.flat());
}

function displayRow({ sign, oldNumber, newNumber, text }: HunkRow): string {
  return `${sign}${sign === "-" ? oldNumber : newNumber} ${text.replace(NO_NEWLINE, "")}`;
}

/** @public Plugins reach it through `lineDiff`. */
export function patchHunk(rows: HunkRow[]): string {
  const span = (first: number, without: HunkRow["sign"]): string => {
    const length = rows.filter(({ sign }) => sign !== without).length;
    return `${length === 0 ? first - 1 : first},${length}`;
  };
  const { oldNumber = 1, newNumber = 1 } = rows[0] ?? {};
  return `@@ -${span(oldNumber, "+")} +${span(newNumber, "-")} @@\n${rows.map(({ sign, text }) => `${sign}${text}\n`).join("")}`;
}
