import { type BlockList, comparePositions, type PlacedRow, type Position } from "../block-list.ts";

const START: Position = { block: 0, row: 0 };

/** Which rows of the transcript are in view. It follows the end until the reader scrolls away. */
export class Viewport {
  readonly blocks: BlockList;
  height = 1;
  /** The top row while the reader is away from the end. Output that is added below it changes nothing here. */
  #anchor: Position | undefined;

  constructor(blocks: BlockList) {
    this.blocks = blocks;
  }

  get isFollowing(): boolean {
    return this.#anchor === undefined;
  }

  get top(): Position {
    return this.#anchor ?? this.#lastTop();
  }

  get rowsAbove(): number {
    return this.blocks.offsetOf(this.top);
  }

  get rowsBelow(): number {
    return this.#anchor ? Math.max(0, this.blocks.totalRows - this.rowsAbove - this.height) : 0;
  }

  /** The rows in view, and `extra` more below them. */
  rows(extra = 0): PlacedRow[] {
    if (this.#anchor) {
      // Its block may have been folded since, or the window made taller.
      const { block, row } = this.#anchor;
      this.scrollTo({ block, row: Math.min(row, Math.max(0, this.blocks.rowsOf(block).length - 1)) });
    }
    return [...this.blocks.rowsFrom(this.top).take(this.height + extra)];
  }

  scrollTo(position: Position): void {
    const beyond = this.blocks.move(position, this.height);
    this.#anchor = comparePositions(beyond, this.blocks.end) < 0 ? position : undefined;
  }

  scrollBy(rows: number): void {
    this.scrollTo(this.blocks.move(this.top, rows));
  }

  scrollToStart(): void {
    this.scrollTo(START);
  }

  follow(): void {
    this.#anchor = undefined;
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
    const first = direction < 0 && row > 0 ? block : block + direction;
    for (let index = first; index >= 0 && index < this.blocks.length; index += direction) {
      if (!this.blocks.at(index)?.isPrompt) continue;
      this.scrollTo({ block: index, row: 0 });
      return;
    }
    if (direction < 0) this.scrollToStart();
    else this.follow();
  }

  /** Keeps the top row where it is while a block in view changes its height. */
  keepTop(change: () => void): void {
    const { top } = this;
    change();
    this.#anchor = top;
  }

  /** Keeps the reader's place, as a share of its block, while the text is wrapped anew. */
  keepPlace(rewrap: () => void): void {
    const anchor = this.#anchor;
    const before = anchor ? this.blocks.rowsOf(anchor.block).length : 0;
    rewrap();
    if (!anchor || before === 0) return;
    const row = Math.floor((anchor.row * this.blocks.rowsOf(anchor.block).length) / before);
    this.#anchor = { block: anchor.block, row };
  }

  #lastTop(): Position {
    return this.blocks.move(this.blocks.end, -this.height);
  }
}
