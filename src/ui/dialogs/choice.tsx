// One answer out of a list: a short one with a question above it, or a long one with a search.

import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { Dialog } from "../kit/dialog.tsx";
import { Menu, useList } from "../kit/list.tsx";
import { Paragraph } from "../kit/scroll-pane.tsx";
import { SearchInput } from "../kit/text-input.tsx";
import { fuzzyFilter } from "../widgets/fuzzy.ts";
import type { MenuItem } from "../widgets/rows.ts";
import { type DialogHost, openDialog } from "./open-dialog.ts";

export interface Choice<Value> extends MenuItem {
  value: Value;
  /** A key that chooses it at once. */
  shortcut?: string;
}

interface ChoiceQuestion<Value> {
  title: string;
  /** Above the choices. It is shown as it is, so sanitise what is not ours. */
  text?: string;
  choices: readonly Choice<Value>[];
  /** Selected at first, where otherwise the current choice or the first is. */
  initial?: Value;
}

export function choose<Value>(
  host: DialogHost,
  question: ChoiceQuestion<Value>,
  options?: DialogOptions,
): Promise<Value | undefined> {
  return openDialog<Value>(host, (done) => <ChoiceDialog {...question} onChoose={done} />, options);
}

export async function confirm(
  host: DialogHost,
  question: Omit<ChoiceQuestion<boolean>, "choices">,
  options?: DialogOptions,
): Promise<boolean> {
  const choices = [
    { label: "Yes", value: true, shortcut: "y" },
    { label: "No", value: false, shortcut: "n" },
  ];
  return (await choose(host, { ...question, choices }, options)) === true;
}

export function ChoiceDialog<Value>(props: ChoiceQuestion<Value> & { onChoose(value: Value): void }): ReactNode {
  const { title, text, choices, initial, onChoose } = props;
  const list = useList(choices, { initial: initialIndex(choices, initial) });
  const keys = [
    { key: "tui.select.confirm", label: "choose", run: () => list.selected && onChoose(list.selected.value) },
    ...choices.map(({ shortcut = [], label, value }) => ({
      key: shortcut,
      label: label.toLowerCase(),
      run: () => onChoose(value),
    })),
  ];
  return (
    <Dialog title={title} aside={list.position} keys={keys}>
      <Paragraph>{text}</Paragraph>
      <Menu list={list} />
    </Dialog>
  );
}

function initialIndex<Value>(choices: readonly Choice<Value>[], initial: Value | undefined): number {
  return choices.findIndex(({ value, current }) => (initial === undefined ? current : value === initial));
}

export interface PickerItem<Value> extends Choice<Value> {
  /** What a search is matched against loosely, in place of the label. Empty for prose, in which it finds only words. */
  keywords?: string;
}

interface PickerOptions<Value> extends Pick<ChoiceQuestion<Value>, "title" | "initial"> {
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

const keywordsOf = ({ keywords, label }: PickerItem<unknown>): string => keywords ?? label;
const proseOf = ({ label, detail = "" }: MenuItem): string => `${label} ${detail}`;

export function PickerDialog<Value>(props: PickerOptions<Value> & { onChoose(value: Value): void }): ReactNode {
  const { title, empty, later, onChoose } = props;
  const [query, setQuery] = useState(props.query ?? "");
  const [items, setItems] = useState(props.items);
  useEffect(() => {
    for (const lookUp of later ?? []) void lookUp.then(setItems);
  }, [later]);
  const found = useMemo(() => fuzzyFilter(items, query, keywordsOf, proseOf), [items, query]);
  const list = useList(found, {
    initial: query ? 0 : initialIndex(found, props.initial),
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
