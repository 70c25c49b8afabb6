// A refused edit shows the lines in question, so that the model's next try can succeed without another read.

import { headerOf, markShown, type Snapshot } from "../hashline/snapshots.ts";
import { MAX_OUTPUT_BYTES } from "../output/truncate.ts";
import { describeRanges, includesLine, type LineRange, padRanges, subtractRanges } from "../text/line-ranges.ts";
import { CONTEXT_ROW_BYTES } from "../text/row-page.ts";
import { errorResult, type ToolResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";

const CONTEXT_LINES = 2;
const LONGEST_ROW_BYTES = MAX_OUTPUT_BYTES - 4_096;

export interface Rejection {
  name: string;
  problem: string;
  snapshot: Snapshot;
  lines: readonly string[];
  marked: LineRange[];
}

export function rejectionResult(rejections: readonly Rejection[], session: ToolSession): ToolResult {
  const page = session.newPage();
  page.note("Nothing was changed.");
  const snapshots = rejections.map(({ name, problem, snapshot, lines, marked }) => {
    page.note(`${problem}\n${headerOf(name, snapshot)}`);
    page.addRanges(lines, padRanges(marked, CONTEXT_LINES, CONTEXT_LINES, lines.length), (number) =>
      includesLine(marked, number)
        ? { marker: "*", maxBytes: LONGEST_ROW_BYTES }
        : { marker: " ", maxBytes: CONTEXT_ROW_BYTES },
    );
    const record = markShown(snapshot, page.takeShown());
    const left = subtractRanges(padRanges(marked, 0, 0, lines.length), record.shown).slice(0, 20);
    if (left.length > 0) {
      page.note(
        `[Not everything fits: read ${name}:${describeRanges(left)}. To change a line too long to be shown, ` +
          "call edit with {path, edits: [{oldText, newText}]}.]",
      );
    }
    return record;
  });
  return errorResult(page.text, { snapshots });
}
