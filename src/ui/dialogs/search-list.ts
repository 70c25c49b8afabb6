import { TextField } from "../editor/text/text-field.ts";
import { GUTTER_WIDTH, gutter, INDENT } from "../widgets/rows.ts";
import { SelectList, type VisibleItem } from "../widgets/select-list.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import type { DialogInput } from "./dialog.tsx";
import type { Size } from "./panel.tsx";

const MAX_LIST_ROWS = 12;

interface SearchListLook<Item> {
  row(visible: VisibleItem<Item>): string;
  /** Shown in place of an empty list. */
  empty?: string;
  maxRows?: number;
  /** How many rows the dialog draws above the search field. */
  rowsAbove?: number;
}

/** A search field over a list of what it finds. */
export class SearchList<Item> {
  readonly list = new SelectList<Item>();
  readonly #context: ViewContext;
  readonly #field: TextField;
  readonly #find: (query: string) => readonly Item[];
  /** The list never gets shorter on screen, or the field would jump about as the user types. */
  #mostItems = 1;

  constructor(context: ViewContext, find: (query: string) => readonly Item[], query = "") {
    this.#context = context;
    this.#find = find;
    this.#field = new TextField(context, { placeholder: "Type to search" });
    this.#field.buffer.setText(query);
  }

  get query(): string {
    return this.#field.text.trim();
  }

  /** Searches again, and selects the first item that `keep` accepts. */
  refresh(keep?: (item: Item) => boolean): void {
    this.list.setItems(this.#find(this.query), keep);
    this.#mostItems = Math.max(this.#mostItems, this.list.items.length);
  }

  handleInput(event: DialogInput): void {
    if (event.type === "key" && this.list.navigate(event.key, this.#context.keys)) return;
    const { query } = this;
    this.#field.handleInput(event);
    if (this.query !== query) this.refresh();
  }

  rows(
    { width, height }: Size,
    { row, empty = "Nothing matches.", maxRows = MAX_LIST_ROWS, rowsAbove = 0 }: SearchListLook<Item>,
  ): string[] {
    const { theme } = this.#context;
    const search = gutter(theme.fg("dim", "❯")) + this.#field.render(width - GUTTER_WIDTH - 1).rows.join("");
    const head = height > 4 ? [search, ""] : [search];
    const listHeight = Math.max(1, Math.min(height - head.length, maxRows, this.#mostItems));
    const found = this.list.visible(listHeight, rowsAbove + head.length).map(row);
    const rows = found.length > 0 ? found : [INDENT + theme.fg("muted", empty)];
    return [...head, ...Array.from({ length: listHeight }, (_, index) => rows[index] ?? "")];
  }
}
