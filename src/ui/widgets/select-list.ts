import { idsOf } from "../keys/actions.ts";
import type { Keybindings } from "../keys/keybindings.ts";
import type { PointableList } from "./pointable.ts";

const MOVES = {
  "tui.select.up": { direction: -1, page: false },
  "tui.select.down": { direction: 1, page: false },
  "tui.select.pageUp": { direction: -1, page: true },
  "tui.select.pageDown": { direction: 1, page: true },
};
const MOVE_ACTIONS = idsOf(MOVES);

export interface VisibleItem<Item> {
  item: Item;
  index: number;
  selected: boolean;
}

/** A list, the item chosen in it, and the window that scrolls to keep that item in sight. */
export class SelectList<Item> implements PointableList {
  #items: readonly Item[];
  #index = 0;
  #top = 0;
  #height = 1;
  #firstRow = 0;
  /** The window holds still under the mouse, so that the second click of two finds the same item. */
  #clicked = false;

  constructor(items: readonly Item[] = [], index = 0) {
    this.#items = items;
    this.select(index);
  }

  get items(): readonly Item[] {
    return this.#items;
  }

  get index(): number {
    return this.#index;
  }

  get selected(): Item | undefined {
    return this.#items[this.#index];
  }

  /** Such as `3/40`; empty while the whole list is in sight. */
  get position(): string {
    return this.#items.length > this.#height ? `${this.#index + 1}/${this.#items.length}` : "";
  }

  /** Replaces the items, and selects the first that `keep` accepts, else the first. */
  setItems(items: readonly Item[], keep?: (item: Item) => boolean): void {
    this.#items = items;
    this.select(keep ? items.findIndex(keep) : 0);
  }

  select(index: number): void {
    this.#index = Math.max(0, Math.min(index, this.#items.length - 1));
    this.#clicked = false;
  }

  step(count: number): void {
    this.select(this.#index + count);
  }

  page(direction: number): void {
    this.step(direction * this.#height);
  }

  /** Moves if the key is one of a list's. A step past either end goes round. */
  navigate(key: string, keys: Keybindings): boolean {
    const action = keys.find(key, MOVE_ACTIONS);
    if (!action) return false;
    const { direction, page } = MOVES[action];
    const count = Math.max(1, this.#items.length);
    if (page) this.page(direction);
    else this.select((this.#index + direction + count) % count);
    return true;
  }

  selectRow(row: number): boolean {
    const offset = row - this.#firstRow;
    const hit = offset >= 0 && offset < Math.min(this.#height, this.#items.length);
    if (!hit) return false;
    this.select(this.#top + offset);
    this.#clicked = true;
    return true;
  }

  /** The items in the window, which is drawn from `firstRow` of its view on. */
  visible(height: number, firstRow = 0): VisibleItem<Item>[] {
    this.#firstRow = firstRow;
    this.#height = Math.max(1, height);
    const context = this.#height > 4 && !this.#clicked ? 1 : 0;
    const inSight = Math.max(Math.min(this.#top, this.#index - context), this.#index + context - this.#height + 1);
    this.#top = Math.max(0, Math.min(inSight, this.#items.length - this.#height));
    return this.#items.slice(this.#top, this.#top + this.#height).map((item, offset) => {
      const index = this.#top + offset;
      return { item, index, selected: index === this.#index };
    });
  }
}
