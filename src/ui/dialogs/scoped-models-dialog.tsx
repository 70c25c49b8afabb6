import type { ReactNode } from "react";
import { type Model, modelKey } from "../../providers/model.ts";
import { idsOf } from "../keys/actions.ts";
import { fuzzyFilter } from "../widgets/fuzzy.ts";
import { type Hint, labelColumn, type MenuItem, menuRow } from "../widgets/rows.ts";
import type { SelectList } from "../widgets/select-list.ts";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "./dialog.tsx";
import { Rows, type Size } from "./panel.tsx";
import { SearchList } from "./search-list.ts";

export interface ScopedModelsOptions {
  available: readonly Model[];
  /** In cycling order. None means that every model is cycled. */
  chosen: readonly Model[];
  onChange(chosen: Model[]): void;
}

/** Changes hold for the session as they are made. Resolves true if the user also asked to save them. */
export async function editScopedModels(host: DialogHost, options: ScopedModelsOptions): Promise<boolean> {
  return (await openDialog<true>(host, (context) => new ScopedModelsDialog(context, options))) === true;
}

class ScopedModelsDialog implements Dialog {
  readonly title = "Models to cycle through";
  readonly hints: Hint[];
  readonly #context: DialogContext<true>;
  readonly #options: ScopedModelsOptions;
  readonly #search: SearchList<Model>;
  #chosen: Model[];

  constructor(context: DialogContext<true>, options: ScopedModelsOptions) {
    const { keys } = context;
    this.hints = [
      [keys.text("tui.select.confirm"), "tick"],
      [keys.text("app.models.toggleProvider"), "provider"],
      [keys.text("app.models.enableAll"), "all"],
      [keys.text("app.models.clearAll"), "none"],
      [`${keys.text("app.models.reorderUp")} ${keys.text("app.models.reorderDown")}`.trim(), "move"],
      [keys.text("app.models.save"), "save as default"],
    ];
    this.#context = context;
    this.#options = options;
    this.#chosen = options.chosen.flatMap(
      (model) => options.available.find((one) => modelKey(one) === modelKey(model)) ?? [],
    );
    this.#search = new SearchList(context, (query) =>
      fuzzyFilter([...new Set([...this.#chosen, ...options.available])], query, modelKey, ({ name }) => name),
    );
    this.#search.refresh();
  }

  get list(): SelectList<Model> {
    return this.#search.list;
  }

  get aside(): string {
    const { length } = this.#chosen;
    return length === 0 ? "none ticked: all are used" : `${length} of ${this.#options.available.length}`;
  }

  readonly #actions = {
    "tui.select.confirm": (model: Model) => this.#toggle([model]),
    "app.models.toggleProvider": ({ provider }: Model) =>
      this.#toggle(this.#options.available.filter((model) => model.provider === provider)),
    "app.models.enableAll": () => this.#set([...this.#chosen, ...this.list.items]),
    "app.models.clearAll": () => this.#set(this.#chosen.filter((model) => !this.list.items.includes(model))),
    "app.models.reorderUp": (model: Model) => this.#move(model, -1),
    "app.models.reorderDown": (model: Model) => this.#move(model, 1),
    "app.models.save": () => this.#context.done(true),
  };

  handleInput(event: DialogInput): void {
    const action = event.type === "key" ? this.#context.keys.find(event.key, idsOf(this.#actions)) : undefined;
    const { selected } = this.list;
    if (action && selected) this.#actions[action](selected);
    else this.#search.handleInput(event);
  }

  body(size: Size): ReactNode {
    const describe = (model: Model): MenuItem => {
      const place = this.#chosen.indexOf(model) + 1;
      return { label: `${place ? "■" : "□"} ${model.id}`, detail: model.provider, aside: place ? `#${place}` : "" };
    };
    const column = labelColumn(this.list.items.map(describe), size.width);
    const rows = this.#search.rows(size, {
      row: ({ item, selected }) => menuRow(this.#context.theme, describe(item), selected, column, size.width),
    });
    return <Rows rows={rows} />;
  }

  #toggle(models: Model[]): void {
    const allTicked = models.every((model) => this.#chosen.includes(model));
    this.#set(allTicked ? this.#chosen.filter((model) => !models.includes(model)) : [...this.#chosen, ...models]);
  }

  #move(model: Model, step: number): void {
    const index = this.#chosen.indexOf(model);
    const neighbour = this.#chosen[index + step];
    if (index < 0 || !neighbour) return;
    this.#set(this.#chosen.with(index, neighbour).with(index + step, model));
    this.#search.refresh((other) => other === model);
  }

  #set(models: Model[]): void {
    this.#chosen = [...new Set(models)];
    this.#options.onChange(this.#chosen);
  }
}
