import { messageOf } from "../../platform/errors.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import type { Block, FoldKind, Row } from "./block.ts";

/** A row of the transcript, named so that output added elsewhere does not move it. */
export interface Position {
  block: number;
  row: number;
}

export interface Point extends Position {
  column: number;
}

export interface PlacedRow extends Position {
  line: Row;
}

export function comparePositions(a: Position, b: Position): number {
  return a.block - b.block || a.row - b.row;
}

export function comparePoints(a: Point, b: Point): number {
  return comparePositions(a, b) || a.column - b.column;
}

/** How much is kept laid out, besides what is in view. */
const MAX_KEPT_BLOCKS = 300;
const MAX_KEPT_ROWS = 10_000;

/** The transcript's blocks in order, which of them are unfolded, and the rows of those that were seen last. */
export class BlockList {
  /** Exact for the blocks that have been seen, and estimated for the others. */
  totalRows = 0;
  private readonly blocks: Block[] = [];
  private readonly heights: number[] = [];
  private readonly indexes = new Map<Block, number>();
  /** Oldest first. */
  private readonly laidOut = new Map<Block, readonly Row[]>();
  private readonly changed = new Set<Block>();
  /** The blocks whose rows the last frame asked for. */
  private readonly inUse = new Set<Block>();
  /** The blocks that are folded otherwise than the rest of their kind. */
  private readonly toggled = new Set<Block>();
  /** Extensions' stored entries lie between the others, and most take no rows. */
  private lastVisible: Block | undefined;
  private width = 80;

  constructor(readonly open: Record<FoldKind, boolean> = { details: false, thinking: true }) {}

  get length(): number {
    return this.blocks.length;
  }

  /** Just past the last row. */
  get end(): Position {
    return { block: this.length, row: 0 };
  }

  at(index: number): Block | undefined {
    return this.blocks[index];
  }

  push(block: Block): void {
    const { estimatedRows } = block;
    if (this.lastVisible) block.placeAfter?.(this.lastVisible);
    if (estimatedRows > 0) this.lastVisible = block;
    this.indexes.set(block, this.blocks.push(block) - 1);
    this.heights.push(estimatedRows);
    this.totalRows += estimatedRows;
  }

  redraw(block: Block): void {
    if (this.indexes.has(block)) this.changed.add(block);
  }

  isOpen(block: Block): boolean {
    return !block.fold || this.open[block.fold] !== this.toggled.has(block);
  }

  toggle(block: Block): void {
    if (!this.toggled.delete(block)) this.toggled.add(block);
    this.redraw(block);
  }

  setAllOpen(kind: FoldKind, open: boolean): void {
    this.open[kind] = open;
    for (const block of this.toggled) if (block.fold === kind) this.toggled.delete(block);
  }

  /** Drops every layout. The heights stay, as estimates. */
  release(): void {
    for (const block of this.laidOut.keys()) block.release?.();
    this.laidOut.clear();
  }

  /** Readies the list for a frame. What changed is measured even out of view, so that rows below are counted truly. */
  prepare(width: number): void {
    if (width !== this.width) this.release();
    this.width = width;
    for (const block of [...this.changed]) this.rowsOf(this.indexes.get(block) ?? -1);
    this.evict();
  }

  rowsOf(index: number): readonly Row[] {
    const block = this.blocks[index];
    if (!block) return [];
    const isStale = this.changed.delete(block) || (block.isVolatile && !this.inUse.has(block));
    const kept = isStale ? undefined : this.laidOut.get(block);
    this.inUse.add(block);
    if (kept) return kept;

    const rows = this.layOut(block);
    this.laidOut.delete(block);
    this.laidOut.set(block, rows);
    this.totalRows += rows.length - (this.heights[index] ?? 0);
    this.heights[index] = rows.length;
    return rows;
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

  /** How many rows come before a position. They are counted from the end, near which the reader usually is. */
  offsetOf({ block, row }: Position): number {
    return this.heights.slice(block).reduce((offset, height) => offset - height, this.totalRows + row);
  }

  positionAt(offset: number): Position {
    let [block, row] = [0, offset];
    while (block < this.length - 1 && row >= (this.heights[block] ?? 0)) row -= this.heights[block++] ?? 0;
    return { block, row: Math.max(0, Math.min(row, this.rowsOf(block).length - 1)) };
  }

  /** A session file may hold anything, and one malformed item must not take the screen with it. */
  private layOut(block: Block): readonly Row[] {
    try {
      return block.layOut(this.width, this.isOpen(block));
    } catch (error) {
      return [{ text: "" }, { text: `  This item cannot be shown: ${sanitizeLine(messageOf(error))}` }];
    }
  }

  private evict(): void {
    let keptRows = this.laidOut.values().reduce((sum, rows) => sum + rows.length, 0);
    for (const [block, rows] of this.laidOut) {
      if (this.laidOut.size <= MAX_KEPT_BLOCKS && keptRows <= MAX_KEPT_ROWS) break;
      if (this.inUse.has(block)) continue;
      keptRows -= rows.length;
      this.laidOut.delete(block);
      block.release?.();
    }
    this.inUse.clear();
  }
}
