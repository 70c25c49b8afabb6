// The files around a turn: those that it is told to read, and the one that its answer goes to.

import { existsSync } from "node:fs";
import { replaceFile } from "../../platform/atomic-write.ts";
import { UserError } from "../../platform/errors.ts";
import { isDirectory, resolvePath, statusOf } from "../../platform/paths.ts";
import { formatSize, truncateHead } from "../../tools/output/truncate.ts";
import type { TurnOptions } from "./api.ts";

const MAX_REPORT = { bytes: 204_800, lines: 5_000 };

export function checkTurn({ reads = [], output, outputMode }: TurnOptions, cwd: string): void {
  const missing = reads.map((path) => resolvePath(path, cwd)).filter((path) => !existsSync(path));
  if (missing.length > 0) throw new UserError(`The task is to read ${missing.join(", ")}, which does not exist.`);
  if (outputMode === "file-only" && !output) throw new UserError('The outputMode "file-only" needs an output file.');
  if (output && isDirectory(resolvePath(output, cwd))) {
    throw new UserError(`The output, ${output}, is a folder. Name a file.`);
  }
}

export function readingList({ reads = [] }: TurnOptions, cwd: string): string | undefined {
  if (reads.length === 0) return undefined;
  return ["Read these first:", ...reads.map((path) => `- ${resolvePath(path, cwd)}`)].join("\n");
}

/**
 * Call it as a turn begins. Its result writes the output file, if there is one, and gives what the caller is to see of
 * the answer. A file that was written meanwhile, as by the task itself, is kept.
 */
export function prepareDelivery(
  options: TurnOptions,
  cwd: string,
  sessionFile: string | undefined,
): (answer: string) => { text: string; outputFile?: string } {
  const outputFile = options.output ? resolvePath(options.output, cwd) : undefined;
  if (!outputFile) return (answer) => ({ text: clip(answer, options, sessionFile) });
  const before = statusOf(outputFile)?.mtimeMs;
  return (answer) => {
    if ((statusOf(outputFile)?.mtimeMs ?? before) !== before) {
      const note = `[${outputFile} was written during the task, so this answer did not replace it.]`;
      return { text: `${clip(answer, options, sessionFile)}\n\n${note}`, outputFile };
    }
    replaceFile(outputFile, answer);
    const pointer = `The answer (${formatSize(Buffer.byteLength(answer))}) is in ${outputFile}`;
    return { text: options.outputMode === "file-only" ? pointer : clip(answer, options, outputFile), outputFile };
  };
}

/** `whole` is a file that has all of it. */
function clip(answer: string, { maxOutput }: TurnOptions, whole: string | undefined): string {
  const limits = { maxBytes: maxOutput?.bytes ?? MAX_REPORT.bytes, maxLines: maxOutput?.lines ?? MAX_REPORT.lines };
  const { content, truncated, totalBytes } = truncateHead(answer, limits);
  const pointer = whole ? `; all of it is in ${whole}` : "";
  return truncated ? `${content}\n\n[Cut short: the answer is ${formatSize(totalBytes)}${pointer}.]` : answer;
}
