// A question with a few answers: what extensions get for `select` and `confirm`, and every small menu of ours.

import type { ReactNode } from "react";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { type Hint, labelColumn, type MenuItem, menuRow } from "../widgets/rows.ts";
import { SelectList } from "../widgets/select-list.ts";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "./dialog.tsx";
import { Rows, type Size } from "./panel.tsx";
import { TextPane } from "./text-pane.ts";

const MAX_LIST_ROWS = 12;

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
  return openDialog<Value>(host, (context) => new ChoiceDialog(context, question), options);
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

class ChoiceDialog<Value> implements Dialog {
  readonly title: string;
  readonly list: SelectList<Choice<Value>>;
  readonly #context: DialogContext<Value>;
  readonly #text: string;
  readonly #pane: TextPane;

  constructor(context: DialogContext<Value>, { title, text = "", choices, initial }: ChoiceQuestion<Value>) {
    this.title = title;
    this.#context = context;
    this.#text = text;
    this.#pane = new TextPane(context);
    const first = choices.findIndex(({ value, current }) => (initial === undefined ? current : value === initial));
    this.list = new SelectList(choices, first);
  }

  get aside(): string {
    return this.list.position;
  }

  get hints(): Hint[] {
    const shortcuts = this.list.items.map(({ shortcut = "", label }): Hint => [shortcut, label.toLowerCase()]);
    return [[this.#context.keys.text("tui.select.confirm"), "choose"], ...shortcuts];
  }

  handleInput(event: DialogInput): void {
    const { keys, done } = this.#context;
    if (event.type !== "key" || this.#pane.scroll(event.key) || this.list.navigate(event.key, keys)) return;
    const chosen = keys.matches(event.key, "tui.select.confirm")
      ? this.list.selected
      : this.list.items.find(({ shortcut }) => shortcut === event.key);
    if (chosen) done(chosen.value);
  }

  body({ width, height }: Size): ReactNode {
    const { items } = this.list;
    const reserved = Math.min(items.length, MAX_LIST_ROWS, Math.ceil(height / 2));
    const text = this.#pane.paragraph(this.#text, { width, height: height - reserved });
    const column = labelColumn(items, width);
    const rows = this.list
      .visible(Math.min(MAX_LIST_ROWS, height - text.length), text.length)
      .map(({ item, selected }) => menuRow(this.#context.theme, item, selected, column, width));
    return <Rows rows={[...text, ...rows]} />;
  }
}
