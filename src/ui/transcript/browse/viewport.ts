import type { Block } from "../block.ts";
import { type BlockList, comparePositions, type PlacedRow, type Position } from "../block-list.ts";

/** Which rows of the transcript are in view. It follows the end until the reader scrolls away. */
export class Viewport {
  height = 1;
  /** The top row while the reader is away from the end. Output that is added below it changes nothing here. */
  private anchor: Position | undefined;

  constructor(readonly blocks: BlockList) {}

  get isFollowing(): boolean {
    return this.anchor === undefined;
  }

  get top(): Position {
    return this.anchor ?? this.blocks.move(this.blocks.end, -this.height);
  }

  get rowsAbove(): number {
    return this.blocks.offsetOf(this.top);
  }

  get rowsBelow(): number {
    return this.anchor ? Math.max(0, this.blocks.totalRows - this.rowsAbove - this.height) : 0;
  }

  /** The scrollbar's thumb, in rows. It fills the bar while the whole transcript is in view. */
  get thumb(): { top: number; size: number } {
    const { height, rowsAbove, rowsBelow } = this;
    const hidden = rowsAbove + rowsBelow;
    const size = Math.max(1, Math.round((height * height) / (height + hidden)));
    return { top: hidden && Math.round(((height - size) * rowsAbove) / hidden), size };
  }

  /** The rows in view, and `extra` more below them. */
  rows(extra = 0): PlacedRow[] {
    if (this.anchor) {
      // Its block may have been folded since, or the window made taller.
      const { block, row } = this.anchor;
      this.scrollTo({ block, row: Math.min(row, Math.max(0, this.blocks.rowsOf(block).length - 1)) });
    }
    return [...this.blocks.rowsFrom(this.top).take(this.height + extra)];
  }

  scrollTo(position: Position): void {
    const beyond = this.blocks.move(position, this.height);
    this.anchor = comparePositions(beyond, this.blocks.end) < 0 ? position : undefined;
  }

  scrollBy(rows: number): void {
    this.scrollTo(this.blocks.move(this.top, rows));
  }

  follow(): void {
    this.anchor = undefined;
  }

  /** From 0, the start, to 1, the end. */
  scrollToShare(share: number): void {
    if (share >= 1) this.follow();
    else this.scrollTo(this.blocks.positionAt(Math.round(Math.max(0, share * (this.blocks.totalRows - this.height)))));
  }

  /** Brings a row into view, a third of the way down, unless it is there already. */
  reveal(position: Position): void {
    const { top } = this;
    const inView =
      comparePositions(top, position) <= 0 && comparePositions(position, this.blocks.move(top, this.height)) < 0;
    if (!inView) this.scrollTo(this.blocks.move(position, -Math.floor(this.height / 3)));
  }

  jumpToPrompt(direction: -1 | 1): void {
    const { block, row } = this.top;
    let index = direction < 0 && row > 0 ? block : block + direction;
    while (index > 0 && index < this.blocks.length && !this.blocks.at(index)?.isPrompt) index += direction;
    this.scrollTo({ block: Math.max(0, index), row: 0 });
  }

  /** Folds or unfolds a block, and keeps the top row where it is. */
  toggle(block: Block): void {
    this.anchor = this.top;
    this.blocks.toggle(block);
  }

  /** Keeps the reader's place, as a share of its block, while the text is wrapped anew. */
  keepPlace(rewrap: () => void): void {
    const anchor = this.anchor;
    const before = anchor ? this.blocks.rowsOf(anchor.block).length : 0;
    rewrap();
    if (!anchor || before === 0) return;
    const row = Math.floor((anchor.row * this.blocks.rowsOf(anchor.block).length) / before);
    this.anchor = { block: anchor.block, row };
  }
}
