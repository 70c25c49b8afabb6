// The numbered rows of a result, within the output limits, and a record of the lines that were shown whole.

import { cutToBytes, MAX_OUTPUT_BYTES, MAX_OUTPUT_LINES } from "../output/truncate.ts";
import { type LineRange, mergeRanges } from "./line-ranges.ts";

export const CONTEXT_ROW_BYTES = 512;
export const CLIPPED = "… [clipped]";

export interface RowStyle {
  /** Goes before the number. */
  marker?: string;
  /** A longer line is clipped. */
  maxBytes?: number;
  /** The offset in bytes that a clipped line must keep in view. */
  focus?: number | undefined;
  /** No sign of a gap before it. */
  isListed?: boolean;
  /** No number, and no sign of a gap. */
  bare?: boolean;
}

export class RowPage {
  /** The bytes that are left. */
  room = MAX_OUTPUT_BYTES;
  rowCount = 0;
  /** The number of the last row, unless a note has followed it. */
  lastNumber: number | undefined;
  private readonly rows: string[] = [];
  private readonly whole: LineRange[] = [];

  /** Clipping could cut a credential so that it is no longer recognised, so such a line is masked first. */
  constructor(private readonly mask: (text: string) => string) {}

  get isFull(): boolean {
    return this.rowCount >= MAX_OUTPUT_LINES;
  }

  get text(): string {
    return this.rows.join("\n");
  }

  /** Adds a header or a notice, whatever room is left. */
  note(text: string): void {
    this.rows.push(text);
    this.room -= Buffer.byteLength(text) + 1;
    this.lastNumber = undefined;
  }

  /** At most `maxBytes` of a line, around the offset `focus`. */
  clip(line: string, maxBytes: number, focus = 0): string {
    if (Buffer.byteLength(line) <= maxBytes) return line;
    const masked = this.mask(line);
    const size = Buffer.byteLength(masked);
    const start = focus < maxBytes / 2 ? 0 : Math.max(0, Math.min(focus - Math.floor(maxBytes / 3), size - maxBytes));
    return `${start > 0 ? "…" : ""}${cutToBytes(cutToBytes(masked, size - start, "tail"), maxBytes)}${CLIPPED}`;
  }

  /** False if the row does not fit. */
  add(number: number, line: string, style: RowStyle = {}): boolean {
    const { marker = "", maxBytes = Number.POSITIVE_INFINITY, focus, isListed, bare } = style;
    const isClipped = Buffer.byteLength(line) > maxBytes;
    const shown = isClipped ? this.clip(line, maxBytes, focus) : line;
    const isAfterGap = !isListed && this.lastNumber !== undefined && number > this.lastNumber + 1;
    const row = bare ? shown : `${isAfterGap ? "...\n" : ""}${marker}${number}:${shown}`;
    const cost = Buffer.byteLength(row) + 1;
    if (cost > this.room || this.isFull) return false;
    this.rows.push(row);
    this.room -= cost;
    this.rowCount++;
    this.lastNumber = number;
    if (!isClipped) this.whole.push([number, number]);
    return true;
  }

  /** Adds the lines of `ranges`; false if they do not all fit. */
  addRanges(lines: readonly string[], ranges: readonly LineRange[], styleOf?: (number: number) => RowStyle): boolean {
    for (const [first, last] of ranges) {
      for (let number = first; number <= last; number++) {
        if (!this.add(number, lines[number - 1] ?? "", styleOf?.(number))) return false;
      }
    }
    return true;
  }

  /** The lines shown whole since this was last asked. */
  takeShown(): LineRange[] {
    return mergeRanges(this.whole.splice(0));
  }
}
