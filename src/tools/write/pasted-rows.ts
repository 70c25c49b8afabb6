// A model that copies a file sometimes copies what read printed around it.

import { UserError } from "../../platform/errors.ts";
import type { EditableFile } from "../files/editable-file.ts";
import { realPathOf } from "../files/file-path.ts";
import { isSnapshotOf, type Snapshot } from "../hashline/snapshots.ts";
import { splitLines } from "../output/truncate.ts";
import type { ToolSession } from "../tool-session.ts";

const HEADER = /^\[(.+)#([0-9A-F]{4})\]$/i;
const ROW = /^[ *]?(\d+):(.*)$/s;
const NOTICE = /^(\[.*\]|\.\.\.|\s*)$/;

/** The file behind a complete copy of read's output. Any other copy of it is refused, and plain content passes. */
export function withoutPastedRows(content: string, existing: EditableFile | undefined, session: ToolSession): string {
  const [first = "", ...rest] = splitLines(content.replaceAll("\r\n", "\n").replace(/^\n+/, ""));
  const source = snapshotNamedBy(first, session);
  const body = (source ? rest : [first, ...rest]).filter((line) => !NOTICE.test(line));
  const rows = body.map((line) => ROW.exec(line)).map((row) => row && { number: Number(row[1]), text: row[2] ?? "" });
  if (!rows[0]) return content;

  if (source) {
    const copy = rows.every((row, index) => row?.number === index + 1)
      ? rows.map((row) => row?.text).join("\n")
      : undefined;
    const whole = [`${copy}\n`, copy].find(
      (text) => copy !== undefined && text !== undefined && isSnapshotOf(source, text),
    );
    if (whole !== undefined) return whole;
  } else {
    const echoes = rows.filter((row) => row && existing?.lines[row.number - 1] === row.text);
    if (echoes.length * 2 <= rows.length) return content;
  }
  throw new UserError(
    "Nothing was written. The content is read output, with N: prefixes, and not an exact copy of a whole file. " +
      "Send the plain text of the whole file, or use edit to change part of it.",
  );
}

function snapshotNamedBy(line: string, session: ToolSession): Snapshot | undefined {
  const [, name, tag] = HEADER.exec(line) ?? [];
  return name && tag ? session.snapshots.find(realPathOf(session.resolve(name)), tag.toUpperCase()) : undefined;
}
