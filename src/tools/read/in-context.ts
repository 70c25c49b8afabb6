import { textOf } from "../../providers/messages.ts";
import type { ToolEnvironment } from "../environment.ts";
import { type LineRange, mergeRanges } from "../text/line-ranges.ts";
import { CLIPPED } from "../text/row-page.ts";

/** A shorter run costs little, and the code around it is easier to follow in one piece. */
const FEWEST_LINES_SKIPPED = 8;
const ROW = /^\*?(\d+):/;

/**
 * The runs of lines that the model can still see under this header. They are taken from the results as they are now
 * sent, so whatever compaction, an extension or the user has removed does not count.
 */
export function linesInContext(header: string, environment: ToolEnvironment): LineRange[] {
  const lines: LineRange[] = [];
  for (const { content } of environment.resultsInContext()) {
    const text = textOf(content);
    if (!text.includes(header)) continue;
    for (const section of text.split(`${header}\n`).slice(1)) {
      for (const row of section.split("\n")) {
        if (/^\[.*#\w{4}\]/.test(row)) break;
        const number = Number(ROW.exec(row)?.[1]);
        if (number && !row.includes(CLIPPED)) lines.push([number, number]);
      }
    }
  }
  return mergeRanges(lines).filter(([first, last]) => last - first + 1 >= FEWEST_LINES_SKIPPED);
}
