// A question with a few answers: what extensions get for `select` and `confirm`, and every small menu of ours.

import type { ReactNode } from "react";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { Dialog } from "../kit/dialog.tsx";
import { Menu, useList } from "../kit/list.tsx";
import { Paragraph } from "../kit/scroll-pane.tsx";
import type { MenuItem } from "../widgets/rows.ts";
import { type DialogHost, openDialog } from "./open-dialog.ts";

export interface Choice<Value> extends MenuItem {
  value: Value;
  /** A key that chooses it at once. */
  shortcut?: string;
}

export interface ChoiceQuestion<Value> {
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
  const list = useList(choices, {
    initial: choices.findIndex(({ value, current }) => (initial === undefined ? current : value === initial)),
  });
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
