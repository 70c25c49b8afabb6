export const MAX_OUTPUT_LINES = 3_000;
/** With its header and footer, a page of this size stays under the size at which a result is spilled. */
export const MAX_OUTPUT_BYTES = 48 * 1024;

export interface OutputLimits {
  maxLines?: number;
  maxBytes?: number;
}

export interface Truncation {
  content: string;
  truncated: boolean;
  truncatedBy: "lines" | "bytes" | null;
  totalLines: number;
  totalBytes: number;
  outputLines: number;
  outputBytes: number;
}

/** The first whole lines that fit, or the start of the first line if not even that does. */
export function truncateHead(text: string, limits: OutputLimits = {}): Truncation {
  return truncate(text, "head", limits);
}

/** The last whole lines that fit, or the end of the last line if not even that does. */
export function truncateTail(text: string, limits: OutputLimits = {}): Truncation {
  return truncate(text, "tail", limits);
}

function truncate(text: string, keep: "head" | "tail", limits: OutputLimits): Truncation {
  const { maxLines = MAX_OUTPUT_LINES, maxBytes = MAX_OUTPUT_BYTES } = limits;
  const lines = splitLines(text);
  const totals = { totalLines: lines.length, totalBytes: Buffer.byteLength(text) };
  if (totals.totalLines <= maxLines && totals.totalBytes <= maxBytes) {
    const output = { outputLines: totals.totalLines, outputBytes: totals.totalBytes };
    return { content: text, truncated: false, truncatedBy: null, ...totals, ...output };
  }

  if (keep === "tail") lines.reverse();
  let room = maxBytes + 1;
  const firstOver = lines.findIndex((line, index) => {
    room -= Buffer.byteLength(line) + 1;
    return index >= maxLines || room < 0;
  });
  const kept = firstOver < 0 ? lines : lines.slice(0, firstOver);
  if (kept.length === 0) kept.push(cutToBytes(lines[0] ?? "", maxBytes, keep));
  if (keep === "tail") kept.reverse();
  const content = kept.join("\n");
  const output = { outputLines: kept.length, outputBytes: Buffer.byteLength(content) };
  return { content, truncated: true, truncatedBy: firstOver === maxLines ? "lines" : "bytes", ...totals, ...output };
}

/** One end of `text` in at most `limit` bytes of UTF-8, cut between characters. */
export function cutToBytes(text: string, limit: number, keep: "head" | "tail" = "head"): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= limit) return text;
  const step = keep === "head" ? -1 : 1;
  let cut = keep === "head" ? limit : bytes.length - limit;
  while (((bytes[cut] ?? 0) & 0xc0) === 0x80) cut += step;
  return keep === "head" ? bytes.toString("utf8", 0, cut) : bytes.toString("utf8", cut);
}

/** Lines without their LF. A final newline adds none. */
export function splitLines(text: string): string[] {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function truncateLine(line: string, maxChars = 500): { text: string; wasTruncated: boolean } {
  if (line.length <= maxChars) return { text: line, wasTruncated: false };
  return { text: `${line.slice(0, maxChars).toWellFormed()}… [clipped]`, wasTruncated: true };
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${(bytes / 1024 ** power).toFixed(1)}${"BKMG"[power]}B`;
}
