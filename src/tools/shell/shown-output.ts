// What a model is shown of a command's output. All that it is shown stays in the context, and is paid for each turn.

import { plural } from "../../platform/plural.ts";
import type { TruncationDetails } from "../details.ts";
import { formatSize, splitLines, truncateHead, truncateTail } from "../output/truncate.ts";
import { plainText } from "./captured-output.ts";
import { FAILURE_LINE, foldOutput, isRunner } from "./fold-output.ts";

/** Output within this is whole, since a second call would cost more than it. Longer output is seldom all wanted. */
const WHOLE = { maxBytes: 20 * 1024, maxLines: 1_000 };
const HEAD = { maxBytes: 4 * 1024, maxLines: 100 };
const TAIL = { maxBytes: 8 * 1024, maxLines: 200 };
/** A fold that saves less than this is not worth its note, and a short run shows which tests ran. */
const LEAST_SAVING = 600;
const MOST_FAILURE_LINES = 20;
const FAILURE_LINE_CHARS = 200;

export interface ShownOutput {
  text: string;
  /** What was left out, if anything. */
  omission?: string | undefined;
  truncation?: TruncationDetails | undefined;
}

/** The raw output of a command, as a model is shown it. */
export function condenseOutput(command: string, raw: string, mask: (text: string) => string): string {
  const { text, omission } = shownOutput(mask(plainText(raw)), isRunner(command));
  return omission ? `${text}\n[${omission}]` : text;
}

/** `totals` are those of the whole output, where `output` already lacks its middle. */
export function shownOutput(output: string, mayFold: boolean, totals?: TruncationDetails): ShownOutput {
  const folded = mayFold ? foldOutput(output) : output;
  const isFolded = output.length - folded.length >= LEAST_SAVING;
  const text = isFolded ? folded : output;
  const foldedLines = isFolded && splitLines(output).length - splitLines(text).length;
  const fold = foldedLines ? `Folded ${plural(foldedLines, "line")} of passes, progress and repeats.` : undefined;
  const { content: _fitting, ...size } = truncateHead(text, WHOLE);
  if (!size.truncated) return { text, omission: fold };

  const head = truncateHead(text, HEAD);
  const tail = truncateTail(text, TAIL);
  const middle = mayFold ? splitLines(text).slice(head.outputLines, -tail.outputLines) : [];
  const failures = middle
    .map((line) => line.slice(0, FAILURE_LINE_CHARS).toWellFormed())
    .filter((line) => FAILURE_LINE.test(line))
    .slice(0, MOST_FAILURE_LINES);
  const gap = failures.length > 0 ? ["[… cut, except for these lines:", ...failures, "…]"] : ["[… cut …]"];
  const { totalLines, totalBytes } = totals ?? size;
  const outputLines = Math.min(head.outputLines + tail.outputLines, size.totalLines);
  const outputBytes = head.outputBytes + tail.outputBytes;
  const truncation = { ...size, ...totals, outputLines, outputBytes };
  const cut = `Showing both ends: ${outputLines} of ${totalLines} lines, ${formatSize(outputBytes)} of ${formatSize(totalBytes)}.`;
  return { text: [head.content, ...gap, tail.content].join("\n"), omission: fold ? `${fold} ${cut}` : cut, truncation };
}
