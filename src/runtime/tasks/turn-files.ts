// The files around a turn: those that it is told to read, and the one that its answer goes to.

import { existsSync } from "node:fs";
import { replaceFile } from "../../platform/atomic-write.ts";
import { UserError } from "../../platform/errors.ts";
import { isDirectory, resolvePath } from "../../platform/paths.ts";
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

/** Writes the output file, if there is one, and gives what the caller is to see of the answer. */
export function deliver(
  answer: string,
  { output, outputMode, maxOutput }: TurnOptions,
  cwd: string,
  sessionFile: string | undefined,
): { text: string; outputFile?: string } {
  const outputFile = output ? resolvePath(output, cwd) : undefined;
  if (outputFile) replaceFile(outputFile, answer);
  if (outputFile && outputMode === "file-only") {
    return { text: `The answer (${formatSize(Buffer.byteLength(answer))}) is in ${outputFile}`, outputFile };
  }
  const limits = { maxBytes: maxOutput?.bytes ?? MAX_REPORT.bytes, maxLines: maxOutput?.lines ?? MAX_REPORT.lines };
  const { content, truncated, totalBytes } = truncateHead(answer, limits);
  if (!truncated) return { text: answer, outputFile };
  const whole = outputFile ?? sessionFile;
  const pointer = whole ? `; all of it is in ${whole}` : "";
  return { text: `${content}\n\n[Cut short: the answer is ${formatSize(totalBytes)}${pointer}.]`, outputFile };
}
