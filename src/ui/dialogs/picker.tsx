import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { Dialog } from "../kit/dialog.tsx";
import { Menu, useList } from "../kit/list.tsx";
import { SearchInput } from "../kit/text-input.tsx";
import { fuzzyFilter } from "../widgets/fuzzy.ts";
import type { Choice } from "./choice.tsx";
import { type DialogHost, openDialog } from "./open-dialog.ts";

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
  return openDialog<Value>(host, (done) => <PickerDialog {...options} onChoose={done} />, dialog);
}

export function PickerDialog<Value>(props: PickerOptions<Value> & { onChoose(value: Value): void }): ReactNode {
  const { title, empty, later, onChoose } = props;
  const [query, setQuery] = useState(props.query ?? "");
  const [items, setItems] = useState(props.items);
  useEffect(() => {
    for (const lookUp of later ?? []) void lookUp.then(setItems);
  }, [later]);
  const found = useMemo(
    () =>
      fuzzyFilter(
        items,
        query,
        ({ keywords, label }) => keywords ?? label,
        ({ label, detail = "" }) => `${label} ${detail}`,
      ),
    [items, query],
  );
  const list = useList(found, {
    initial: query ? 0 : found.findIndex(({ current }) => current),
    keyOf: ({ label, keywords, detail }) => `${label} ${keywords ?? detail}`,
    resetKey: query.trim(),
  });
  const choose = (): unknown => list.selected && onChoose(list.selected.value);
  return (
    <Dialog title={title} aside={list.position} keys={[{ key: "tui.select.confirm", label: "choose", run: choose }]}>
      <SearchInput value={query} onChange={setQuery} />
      <Menu list={list} empty={items.length === 0 ? empty : undefined} />
    </Dialog>
  );
}
