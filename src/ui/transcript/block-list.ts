import { messageOf } from "../../platform/errors.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import type { Block, Row } from "./block.ts";
import { RowCounts } from "./row-counts.ts";

/** A row of the transcript, named so that output added elsewhere does not move it. */
export interface Position {
  block: number;
  row: number;
}

export interface PlacedRow extends Position {
  line: Row;
}

export function comparePositions(a: Position, b: Position): number {
  return a.block - b.block || a.row - b.row;
}

/** How much is kept laid out, besides what is in view. */
const MAX_KEPT_BLOCKS = 300;
const MAX_KEPT_ROWS = 10_000;

/** The transcript's blocks in order, and the rows of those that were seen last. */
export class BlockList {
  readonly #blocks: Block[] = [];
  readonly #indexes = new Map<Block, number>();
  readonly #counts = new RowCounts();
  /** Oldest first. Undefined rows mark a block that has changed. */
  readonly #laidOut = new Map<Block, readonly Row[] | undefined>();
  readonly #changed = new Set<Block>();
  /** The blocks whose rows the last frame asked for. */
  readonly #inUse = new Set<Block>();
  /** Extensions' stored entries lie between the others, and most take no rows. */
  #lastVisible: Block | undefined;
  #width = 80;

  get length(): number {
    return this.#blocks.length;
  }

  /** Exact for the blocks that have been seen, and estimated for the others. */
  get totalRows(): number {
    return this.#counts.total;
  }

  at(index: number): Block | undefined {
    return this.#blocks[index];
  }

  push(block: Block): void {
    if (this.#lastVisible) block.placeAfter?.(this.#lastVisible);
    if (block.estimatedRows > 0) this.#lastVisible = block;
    this.#indexes.set(block, this.#blocks.push(block) - 1);
    this.#counts.push(block.estimatedRows);
  }

  changed(block: Block): void {
    if (!this.#indexes.has(block)) return;
    if (this.#laidOut.has(block)) this.#laidOut.set(block, undefined);
    this.#changed.add(block);
  }

  /** Drops every layout. The heights stay, as estimates. */
  release(): void {
    for (const block of this.#laidOut.keys()) block.release?.();
    this.#laidOut.clear();
  }

  /** Readies the list for a frame. What changed is measured even out of view, so that rows below are counted truly. */
  prepare(width: number): void {
    if (width !== this.#width) this.release();
    this.#width = width;
    const changed = [...this.#changed];
    this.#changed.clear();
    for (const block of changed) this.rowsOf(this.#indexes.get(block) ?? -1);
    this.#evict();
  }

  rowsOf(index: number): readonly Row[] {
    const block = this.#blocks[index];
    if (!block) return [];
    const kept = block.isVolatile && !this.#inUse.has(block) ? undefined : this.#laidOut.get(block);
    this.#inUse.add(block);
    if (kept) return kept;

    const rows = layOutSafely(block, this.#width);
    this.#laidOut.delete(block);
    this.#laidOut.set(block, rows);
    this.#counts.set(index, rows.length);
    return rows;
  }

  /** Just past the last row. */
  get end(): Position {
    return { block: this.length, row: 0 };
  }

  /** The position `distance` rows on, or back if it is negative, stopping at either end. */
  move(from: Position, distance: number): Position {
    let { block } = from;
    let row = from.row + distance;
    while (row < 0 && block > 0) row += this.rowsOf(--block).length;
    for (; block < this.length && row >= this.rowsOf(block).length; block++) row -= this.rowsOf(block).length;
    return block < this.length ? { block, row: Math.max(0, row) } : this.end;
  }

  *rowsFrom(start: Position): Generator<PlacedRow> {
    for (let block = start.block; block < this.length; block++) {
      const rows = this.rowsOf(block);
      for (let row = block === start.block ? start.row : 0; row < rows.length; row++) {
        const line = rows[row];
        if (line) yield { block, row, line };
      }
    }
  }

  offsetOf({ block, row }: Position): number {
    return this.#counts.before(block) + row;
  }

  positionAt(offset: number): Position {
    const block = this.#counts.indexAt(offset);
    const row = offset - this.#counts.before(block);
    return { block, row: Math.max(0, Math.min(row, this.rowsOf(block).length - 1)) };
  }

  #evict(): void {
    let keptRows = this.#laidOut.values().reduce((sum, rows) => sum + (rows?.length ?? 0), 0);
    for (const [block, rows] of this.#laidOut) {
      if (this.#laidOut.size <= MAX_KEPT_BLOCKS && keptRows <= MAX_KEPT_ROWS) break;
      if (this.#inUse.has(block)) continue;
      keptRows -= rows?.length ?? 0;
      this.#laidOut.delete(block);
      block.release?.();
    }
    this.#inUse.clear();
  }
}

/** A session file may hold anything, and one malformed item must not take the screen with it. */
function layOutSafely(block: Block, width: number): readonly Row[] {
  try {
    return block.layOut(width);
  } catch (error) {
    return [{ text: "" }, { text: `  This item cannot be shown: ${sanitizeLine(messageOf(error))}` }];
  }
}
