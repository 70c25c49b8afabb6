// Chooses the lines of a text that one read shows, and says how to get the rest.

import { plural } from "../../platform/plural.ts";
import type { TruncationDetails } from "../details.ts";
import { MAX_OUTPUT_LINES } from "../output/truncate.ts";
import type { Selector } from "../targets/selector.ts";
import { describeRanges, intersectRanges, type LineRange, subtractRanges } from "../text/line-ranges.ts";
import type { RowPage } from "../text/row-page.ts";
import { SHOWN_EARLIER } from "./in-context.ts";

/** Room for a row's number and for the sign that it was clipped. */
const ROW_OVERHEAD_BYTES = 64;
const END = Number.POSITIVE_INFINITY;

interface Totals {
  /** Undefined for a file that was not read to its end. */
  lines: number | undefined;
  bytes: number;
}

export class LinePager {
  readonly wanted: LineRange[];
  private readonly bare: boolean;
  private first: number | undefined;
  private last = 0;
  private stoppedAt: number | undefined;
  private clipped: number | undefined;

  constructor(
    private readonly page: RowPage,
    private readonly name: string,
    private readonly selector: Selector,
    { bare = selector.raw ?? false } = {},
  ) {
    this.bare = bare;
    this.wanted = selector.ranges ?? [[1, END]];
  }

  /** Shows one of the wanted lines; false once the page is full. */
  offer(number: number, line: string): boolean {
    // Only the first line is ever clipped: a later one that does not fit opens the next page.
    const room = this.first === undefined ? this.page.room - ROW_OVERHEAD_BYTES : END;
    if (!this.page.add(number, line, { bare: this.bare, maxBytes: room })) {
      this.stoppedAt = number;
      return false;
    }
    if (this.first === undefined && Buffer.byteLength(line) > room) this.clipped = number;
    this.first ??= number;
    this.last = number;
    return true;
  }

  /** Pages a text that is held whole, and finishes. Lines that are `known` to the model are only named. */
  show(lines: readonly string[], known: readonly LineRange[] = []): TruncationDetails | undefined {
    this.offerAll(lines, known);
    return this.finish({
      lines: lines.length,
      bytes: lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0),
    });
  }

  private offerAll(lines: readonly string[], known: readonly LineRange[]): void {
    const wanted = intersectRanges(this.wanted, [1, lines.length]);
    const fresh = subtractRanges(wanted, known);
    for (const range of [...fresh, ...subtractRanges(wanted, fresh)].sort(([a], [b]) => a - b)) {
      if (!fresh.includes(range)) this.page.note(`[Lines ${describeRanges([range])}: ${SHOWN_EARLIER}]`);
      else if (!this.offerRange(lines, range)) return;
    }
  }

  private offerRange(lines: readonly string[], [first, last]: LineRange): boolean {
    for (let number = first; number <= last; number++) if (!this.offer(number, lines[number - 1] ?? "")) return false;
    return true;
  }

  /** Adds the closing notices, and returns how the text was cut, if it was. */
  finish({ lines, bytes }: Totals): TruncationDetails | undefined {
    const page = this.page;
    const output = { outputLines: page.rowCount, outputBytes: Buffer.byteLength(page.text) };
    const rest = intersectRanges(this.wanted, [this.stoppedAt ?? END, END]).filter(
      ([first]) => first <= (lines ?? Number.MAX_VALUE),
    );
    if (this.clipped) {
      page.note(`[Line ${this.clipped} is too long to show whole. Use bash (cut -c, jq) for the rest of it.]`);
    }
    if (rest.length > 0) {
      const next = `${this.name}:${describeRanges(rest)}${this.selector.raw ? ":raw" : ""}`;
      page.note(`[Showing lines ${this.first ?? 1}-${this.last}${lines ? ` of ${lines}` : ""}. Continue with ${next}]`);
    } else if (lines !== undefined) {
      const notice = this.lengthNotice(lines);
      if (notice) page.note(notice);
    }
    if (rest.length === 0 && !this.clipped) return undefined;
    const truncatedBy = output.outputLines >= MAX_OUTPUT_LINES ? "lines" : "bytes";
    return { truncated: true, truncatedBy, totalLines: lines ?? this.last, totalBytes: bytes, ...output };
  }

  private lengthNotice(lines: number): string | undefined {
    if (lines === 0) return "[It is empty.]";
    const beyond = this.wanted.find(([first]) => first > lines);
    if (beyond) return `[Line ${beyond[0]} is past the end: ${this.name} has ${plural(lines, "line")}.]`;
    const endsEarly = (this.wanted.at(-1)?.[1] ?? END) < lines;
    return endsEarly && !this.bare && !this.selector.names ? `[${plural(lines, "line")} in all.]` : undefined;
  }
}
