// A model that copies a file sometimes copies what read printed around it.

import { UserError } from "../../platform/errors.ts";
import { realPathOf } from "../files/file-path.ts";
import { parseHeader } from "../hashline/header.ts";
import { isSnapshotOf, type Snapshot } from "../hashline/snapshots.ts";
import { splitLines } from "../output/truncate.ts";
import type { ToolSession } from "../tool-session.ts";

const ROW = /^[ *]?(\d+):(.*)$/s;
const NOTICE = /^(\[.*\]|\.\.\.|\s*)$/;
const PAGE_FOOTER = /^\[(Showing lines \d+-\d+.*Continue with |Line \d+ is too long to show whole).*\]$/;

/** The file behind a complete copy of read's output. Any other copy of it is refused, and plain content passes. */
export function withoutPastedRows(content: string, oldLines: readonly string[], session: ToolSession): string {
  const lines = splitLines(content.replaceAll("\r\n", "\n").replace(/^\n+/, ""));
  const source = snapshotNamedBy(lines[0] ?? "", session);
  const rows = lines.filter((line) => !NOTICE.test(line)).map(parseRow);
  const echoes = rows.filter((row) => row && oldLines[row.number - 1] === row.text);
  const isPasted = source ? rows[0] !== undefined : echoes.length * 2 > rows.length;
  if (!isPasted && !PAGE_FOOTER.test(lines.at(-1) ?? "")) return content;

  if (source && rows.every((row, index) => row?.number === index + 1)) {
    const copy = rows.map((row) => row?.text).join("\n");
    const whole = [`${copy}\n`, copy].find((text) => isSnapshotOf(source, text));
    if (whole !== undefined) return whole;
  }
  throw new UserError(
    "Nothing was written. The content is read output, and not an exact copy of a whole file. " +
      "Send the whole file as plain text, with no N: prefixes, or use edit to change part of it.",
  );
}

function parseRow(line: string): { number: number; text: string } | undefined {
  const [, number, text = ""] = ROW.exec(line) ?? [];
  return number ? { number: Number(number), text } : undefined;
}

function snapshotNamedBy(line: string, session: ToolSession): Snapshot | undefined {
  const { path: name, tag } = parseHeader(line) ?? {};
  return name && tag ? session.snapshots.find(realPathOf(session.resolve(name)), tag) : undefined;
}
