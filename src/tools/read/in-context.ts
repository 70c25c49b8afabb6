import { type ToolResultMessage, textBlock, textOf } from "../../providers/messages.ts";
import { type LineRange, mergeRanges, subtractRanges } from "../text/line-ranges.ts";
import { CLIPPED } from "../text/row-page.ts";

/** A shorter run costs little, and the code around it is easier to follow in one piece. */
const FEWEST_LINES_SKIPPED = 8;
const HEADER = /^\[.*#\w{4}\]/m;
export const SHOWN_EARLIER = "unchanged, as shown earlier.";
const REFERENCE = new RegExp(`^\\[Lines (\\d+)-(\\d+): ${SHOWN_EARLIER}\\]$`, "gm");
const ROW = /^\*?(\d+):/;

const shownByResult = new WeakMap<ToolResultMessage, Map<string, LineRange[]>>();

/**
 * The runs of lines that the model can still see under this header. They are taken from the results as they are now
 * sent, so whatever compaction, an extension or the user has removed does not count.
 */
export function linesInContext(header: string, results: readonly ToolResultMessage[]): LineRange[] {
  const lines: LineRange[] = [];
  for (const result of results) {
    const shown = shownByResult.getOrInsertComputed(result, linesByHeader).get(header);
    if (shown) lines.push(...shown);
  }
  return mergeRanges(lines).filter(([first, last]) => last - first + 1 >= FEWEST_LINES_SKIPPED);
}

function linesByHeader({ content }: ToolResultMessage): Map<string, LineRange[]> {
  const files = new Map<string, LineRange[]>();
  let runs: LineRange[] | undefined;
  for (const row of textOf(content).split("\n")) {
    if (HEADER.test(row)) runs = files.getOrInsert(row, []);
    const number = Number(ROW.exec(row)?.[1]);
    if (!runs || !number || row.includes(CLIPPED)) continue;
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return new Map(files.entries().filter(([, own]) => own.length > 0));
}

/** A result may outlast the earlier one that it refers to. It then says so. */
export function withoutDeadReferences(
  result: ToolResultMessage,
  earlier: () => readonly ToolResultMessage[],
): ToolResultMessage {
  const [first, ...rest] = result.content;
  if (result.toolName !== "read" || first?.type !== "text" || !first.text.includes(SHOWN_EARLIER)) return result;
  const known = linesInContext(HEADER.exec(first.text)?.[0] ?? "", earlier());
  const text = first.text.replace(REFERENCE, (note, from: string, to: string) =>
    subtractRanges([[Number(from), Number(to)]], known).length === 0
      ? note
      : `[Lines ${from}-${to}: no longer in your context. Read them again if you need them.]`,
  );
  return text === first.text ? result : { ...result, content: [textBlock(text), ...rest] };
}
