import type { ReactNode } from "react";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { fuzzyFilter } from "../widgets/fuzzy.ts";
import { type Hint, labelColumn, menuRow } from "../widgets/rows.ts";
import type { SelectList } from "../widgets/select-list.ts";
import type { Choice } from "./choice.tsx";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "./dialog.tsx";
import { Rows, type Size } from "./panel.tsx";
import { SearchList } from "./search-list.ts";

export interface PickerItem<Value> extends Choice<Value> {
  /** What a search is matched against loosely, in place of the label. Empty for prose, in which it finds only words. */
  keywords?: string;
}

export interface PickerOptions<Value> {
  title: string;
  items: readonly PickerItem<Value>[];
  query?: string;
  /** Shown when there are no items at all. */
  empty?: string;
  /** The items as they are after each slow look-up. */
  later?: readonly Promise<readonly PickerItem<Value>[]>[];
}

/** One item out of a long list, found by typing. */
export function pick<Value>(
  host: DialogHost,
  options: PickerOptions<Value>,
  dialog?: DialogOptions,
): Promise<Value | undefined> {
  return openDialog<Value>(host, (context) => new Picker(context, options), dialog);
}

class Picker<Value> implements Dialog {
  readonly title: string;
  readonly hints: Hint[];
  readonly #context: DialogContext<Value>;
  readonly #empty: string | undefined;
  readonly #search: SearchList<PickerItem<Value>>;
  #items: readonly PickerItem<Value>[];

  constructor(context: DialogContext<Value>, { title, items, query, empty, later }: PickerOptions<Value>) {
    this.title = title;
    this.hints = [[context.keys.text("tui.select.confirm"), "choose"]];
    this.#context = context;
    this.#empty = empty;
    this.#items = items;
    this.#search = new SearchList(context, (typed) => this.#find(typed), query);
    this.#search.refresh(({ current }) => !query && current === true);
    for (const lookUp of later ?? []) void lookUp.then((found) => this.#replace(found));
  }

  get list(): SelectList<PickerItem<Value>> {
    return this.#search.list;
  }

  get aside(): string {
    return this.list.position;
  }

  handleInput(event: DialogInput): void {
    const { selected } = this.list;
    const confirms = event.type === "key" && this.#context.keys.matches(event.key, "tui.select.confirm");
    if (!confirms) this.#search.handleInput(event);
    else if (selected) this.#context.done(selected.value);
  }

  body(size: Size): ReactNode {
    const column = labelColumn(this.list.items, size.width);
    const rows = this.#search.rows(size, {
      row: ({ item, selected }) => menuRow(this.#context.theme, item, selected, column, size.width),
      empty: this.#items.length === 0 ? this.#empty : undefined,
    });
    return <Rows rows={rows} />;
  }

  #find(query: string): PickerItem<Value>[] {
    return fuzzyFilter(
      this.#items,
      query,
      ({ keywords, label }) => keywords ?? label,
      ({ label, detail = "" }) => `${label} ${detail}`,
    );
  }

  #replace(items: readonly PickerItem<Value>[]): void {
    const { selected } = this.list;
    this.#items = items;
    this.#search.refresh(({ label, keywords }) => label === selected?.label && keywords === selected.keywords);
    this.#context.redraw();
  }
}
