import { type ReactNode, useMemo, useState } from "react";
import { type Model, modelKey } from "../../providers/model.ts";
import { Dialog } from "../kit/dialog.tsx";
import { Menu, useList } from "../kit/list.tsx";
import { SearchInput } from "../kit/text-input.tsx";
import { fuzzyFilter } from "../widgets/fuzzy.ts";
import type { Opened } from "./open-dialog.ts";

interface ScopedModelsProps extends Opened<"save"> {
  available: readonly Model[];
  /** In cycling order. None means that every model is cycled. */
  chosen: readonly Model[];
  onChange(chosen: Model[]): void;
}

/** Changes hold for the session as they are made. */
export function ScopedModelsDialog(props: ScopedModelsProps): ReactNode {
  const { available, onChange, done } = props;
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState(() =>
    props.chosen.flatMap((model) => available.find((one) => modelKey(one) === modelKey(model)) ?? []),
  );
  /** The ticked ones as they were at the last search or move, so that a tick moves no row. */
  const [leading, setLeading] = useState(chosen);
  const found = useMemo(
    () => fuzzyFilter([...new Set([...leading, ...available])], query, modelKey, ({ name }) => name),
    [leading, available, query],
  );
  const items = found.map((model) => {
    const place = chosen.indexOf(model) + 1;
    const label = `${place ? "■" : "□"} ${model.id}`;
    return { model, label, detail: model.provider, aside: place ? `#${place}` : "" };
  });
  const list = useList(items, { keyOf: ({ model }) => model, resetKey: query });
  const selected = list.selected?.model;

  const set = (models: Model[]): void => {
    setChosen([...new Set(models)]);
    onChange([...new Set(models)]);
  };
  const untick = (models: Model[]): void => set(chosen.filter((model) => !models.includes(model)));
  const toggle = (models: Model[]): void =>
    models.every((model) => chosen.includes(model)) ? untick(models) : set([...chosen, ...models]);
  const move = (nth: number): void => {
    const step = nth ? 1 : -1;
    const index = selected ? chosen.indexOf(selected) : -1;
    const neighbour = chosen[index + step];
    if (!selected || index < 0 || !neighbour) return;
    const moved = chosen.with(index, neighbour).with(index + step, selected);
    list.select(list.index);
    set(moved);
    setLeading(moved);
  };
  const search = (typed: string): void => {
    setQuery(typed);
    setLeading(chosen);
  };
  const sameProvider = (model: Model): boolean => model.provider === selected?.provider;
  const keys = [
    { key: "tui.select.confirm", label: "tick", run: () => selected && toggle([selected]) },
    { key: "app.models.toggleProvider", label: "provider", run: () => toggle(available.filter(sameProvider)) },
    { key: "app.models.enableAll", label: "all", run: () => set([...chosen, ...found]) },
    { key: "app.models.clearAll", label: "none", run: () => untick(found) },
    { key: ["app.models.reorderUp", "app.models.reorderDown"], label: "move", run: move },
    { key: "app.models.save", label: "save as default", run: () => done("save") },
  ];
  const aside = chosen.length === 0 ? "none selected: all are used" : `${chosen.length} of ${available.length}`;
  return (
    <Dialog title="Models to cycle through" aside={aside} keys={keys}>
      <SearchInput value={query} onChange={search} />
      <Menu list={list} />
    </Dialog>
  );
}
