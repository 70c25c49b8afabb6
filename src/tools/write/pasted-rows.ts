// A model that copies a file sometimes copies what read printed around it.

import { UserError } from "../../platform/errors.ts";
import { realPathOf } from "../files/file-path.ts";
import { parseHeader } from "../hashline/header.ts";
import { isSnapshotOf } from "../hashline/snapshots.ts";
import { splitLines } from "../output/truncate.ts";
import type { ToolSession } from "../tool-session.ts";

const ROW = /^[ *]?(?<number>\d+):(?<text>.*)$/s;
const NOTICE = /^(\[.*\]|\.\.\.|\s*)$/;
const PAGE_FOOTER = /^\[(Showing lines \d+-\d+.*Continue with |Line \d+ is too long to show whole).*\]$/;

/** The file behind a complete copy of read's output. Any other copy of it is refused, and plain content passes. */
export function withoutPastedRows(content: string, oldLines: readonly string[], session: ToolSession): string {
  const lines = splitLines(content.replaceAll("\r\n", "\n").replace(/^\n+/, ""));
  const header = parseHeader(lines[0] ?? "");
  const source = header && session.snapshots.find(realPathOf(session.resolve(header.path)), header.tag);
  const rows = lines.filter((line) => !NOTICE.test(line)).map((line) => ROW.exec(line)?.groups);
  const echoes = rows.filter((row) => row && oldLines[Number(row.number) - 1] === row.text);
  const isPasted = source ? Boolean(rows[0]) : echoes.length * 2 > rows.length;
  if (!isPasted && !PAGE_FOOTER.test(lines.at(-1) ?? "")) return content;

  if (source && rows.every((row, index) => Number(row?.number) === index + 1)) {
    const copy = rows.map((row) => row?.text).join("\n");
    const whole = [`${copy}\n`, copy].find((text) => isSnapshotOf(source, text));
    if (whole !== undefined) return whole;
  }
  throw new UserError(
    "Nothing was written. The content is read output, and not an exact copy of a whole file. " +
      "Send the whole file as plain text, with no N: prefixes, or use edit to change part of it.",
  );
}
