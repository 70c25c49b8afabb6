import { type ReactNode, useState } from "react";
import { Limiter } from "../../platform/concurrency.ts";
import { abbreviateHome } from "../../platform/paths.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import type { ResourceToggles, Toggle } from "../../runtime/resources/resource-toggles.ts";
import { displayNameOf } from "../../runtime/resources/source-info.ts";
import { Dialog, Gap, Line } from "../kit/dialog.tsx";
import { useHost } from "../kit/host.ts";
import { Menu, useList } from "../kit/list.tsx";
import { SearchInput } from "../kit/text-input.tsx";
import { fuzzyFilter } from "../widgets/fuzzy.ts";
import { type DialogHost, openDialog } from "./open-dialog.ts";

/** The first is shown first. */
export type Boards = readonly [ResourceToggles, ...ResourceToggles[]];

/** Each change is saved as it is made. */
export async function editResources(host: DialogHost, boards: Boards): Promise<void> {
  const saves = new Limiter(1);
  await openDialog(host, () => <ResourcesDialog boards={boards} saves={saves} />);
  await saves.run(async () => {});
}

function ResourcesDialog({ boards, saves }: { boards: Boards; saves: Limiter }): ReactNode {
  const { theme, height } = useHost();
  const [query, setQuery] = useState("");
  const [{ board, switches }, setShown] = useState(() => read(boards[0]));
  const found = fuzzyFilter(switches, query, nameOf, (each) => `${each.kind} ${originOf(each)}`).map((each) => ({
    each,
    label: `${each.enabled ? "■" : "□"} ${nameOf(each)}`,
    detail: originOf(each),
    aside: each.kind.slice(0, -1),
  }));
  const list = useList(found, { keyOf: ({ each }) => `${each.kind} ${each.sourceInfo.path}`, resetKey: query });
  const selected = list.selected?.each;
  const other = boards.find((each) => each !== board);

  /** The tick changes at once, so that the next key acts on what the user sees. */
  const flip = async (): Promise<void> => {
    if (!selected) return;
    const enabled = !selected.enabled;
    setShown({ board, switches: switches.map((each) => (each === selected ? { ...each, enabled } : each)) });
    await saves.run(() => board.set(selected, enabled));
  };
  const keys = [
    { key: "tui.select.confirm", label: "turn on or off", run: flip },
    query === "" && { key: "space", run: flip },
    other && { key: "tui.input.tab", label: "user or project", run: () => setShown(read(other)) },
  ];
  const empty = switches.length === 0 ? 'Nothing is installed. See "atomic install --help".' : undefined;
  return (
    <Dialog
      title={`What loads ${board.scope === "project" ? "in this project" : "for you"}`}
      aside={`${switches.filter(({ enabled }) => enabled).length} of ${switches.length} on`}
      keys={keys}
    >
      <SearchInput value={query} onChange={setQuery} />
      <Menu list={list} maxRows={height} empty={empty} />
      <Gap />
      <Line indent>{theme.fg("dim", sanitizeLine(abbreviateHome(selected?.sourceInfo.path ?? "")))}</Line>
      <Line indent>{theme.fg("dim", sanitizeLine(`Saved in ${abbreviateHome(board.path)}`))}</Line>
    </Dialog>
  );
}

function read(board: ResourceToggles): { board: ResourceToggles; switches: Toggle[] } {
  return { board, switches: [...Map.groupBy(board.switches(), originOf).values()].flat() };
}

function nameOf({ sourceInfo }: Toggle): string {
  return displayNameOf(sourceInfo.path);
}

function originOf({ sourceInfo: { origin, source, baseDir = "" } }: Toggle): string {
  return origin === "package" ? source : abbreviateHome(baseDir);
}
