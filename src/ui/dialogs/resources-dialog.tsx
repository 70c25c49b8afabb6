import type { ReactNode } from "react";
import { Limiter } from "../../platform/concurrency.ts";
import { abbreviateHome } from "../../platform/paths.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { displayNameOf } from "../../runtime/resources/source-info.ts";
import { isSameSwitch, type Switch, type Switchboard } from "../../runtime/resources/switchboard.ts";
import { fuzzyFilter } from "../widgets/fuzzy.ts";
import { type Hint, INDENT, labelColumn, type MenuItem, menuRow } from "../widgets/rows.ts";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "./dialog.tsx";
import { Rows, type Size } from "./panel.tsx";
import { SearchList } from "./search-list.ts";

/** The first is shown first. */
export type Boards = readonly [Switchboard, ...Switchboard[]];

/** Each change is saved as it is made. */
export async function editResources(host: DialogHost, boards: Boards): Promise<void> {
  const inTurn = new Limiter(1);
  await openDialog(host, (context) => new ResourcesDialog(context, boards, inTurn));
  await inTurn.run(async () => {});
}

class ResourcesDialog implements Dialog {
  readonly hints: Hint[];
  readonly #context: DialogContext<unknown>;
  readonly #boards: Boards;
  readonly #saves: Limiter;
  readonly #search: SearchList<Switch>;
  #board: Switchboard;
  #switches: Switch[] = [];

  constructor(context: DialogContext<unknown>, boards: Boards, saves: Limiter) {
    const { keys } = context;
    this.hints = [
      [keys.text("tui.select.confirm"), "turn on or off"],
      [boards.length > 1 ? keys.text("tui.input.tab") : "", "yours or the project's"],
    ];
    this.#context = context;
    this.#boards = boards;
    this.#saves = saves;
    this.#board = boards[0];
    this.#search = new SearchList(context, (query) =>
      fuzzyFilter(this.#switches, query, nameOf, (each) => `${each.kind} ${originOf(each)}`),
    );
    this.#show(boards[0]);
  }

  get title(): string {
    return `What loads ${this.#board.scope === "project" ? "in this project" : "for you"}`;
  }

  get aside(): string {
    return `${this.#switches.filter(({ enabled }) => enabled).length} of ${this.#switches.length} on`;
  }

  handleInput(event: DialogInput): void {
    const { keys } = this.#context;
    const key = event.type === "key" ? event.key : "";
    const { selected } = this.#search.list;
    if (keys.matches(key, "tui.input.tab"))
      this.#show(this.#boards.find((each) => each !== this.#board) ?? this.#board);
    else if (keys.matches(key, "tui.select.confirm") || (key === "space" && !this.#search.query)) this.#flip(selected);
    else this.#search.handleInput(event);
  }

  body({ width, height }: Size): ReactNode {
    const { theme } = this.#context;
    const { items, selected } = this.#search.list;
    const column = labelColumn(items.map(menuItemOf), width);
    const facts = [
      selected ? abbreviateHome(selected.sourceInfo.path) : "",
      `Saved in ${abbreviateHome(this.#board.path)}`,
    ];
    const footer = ["", ...facts.map((fact) => INDENT + theme.fg("dim", sanitizeLine(fact)))];
    const rows = this.#search.rows(
      { width, height: Math.max(1, height - footer.length) },
      {
        row: (visible) => menuRow(theme, menuItemOf(visible.item), visible.selected, column, width),
        empty: this.#switches.length === 0 ? 'Nothing is installed. See "atomic install --help".' : undefined,
        maxRows: height,
      },
    );
    return <Rows rows={[...rows, ...footer]} />;
  }

  #show(board: Switchboard): void {
    const { selected } = this.#search.list;
    this.#board = board;
    this.#switches = [...Map.groupBy(board.switches(), originOf).values()].flat();
    this.#search.refresh((each) => selected !== undefined && isSameSwitch(each, selected));
  }

  /** The tick changes at once, so that the next key acts on what the user sees. */
  #flip(target: Switch | undefined): void {
    if (!target) return;
    const [board, enabled] = [this.#board, !target.enabled];
    target.enabled = enabled;
    this.#saves.run(() => board.set(target, enabled)).catch(this.#context.fail);
  }
}

function menuItemOf(each: Switch): MenuItem {
  return {
    label: `${each.enabled ? "■" : "□"} ${nameOf(each)}`,
    detail: originOf(each),
    aside: each.kind.slice(0, -1),
  };
}

function nameOf({ sourceInfo }: Switch): string {
  return displayNameOf(sourceInfo.path);
}

function originOf({ sourceInfo: { origin, source, baseDir = "" } }: Switch): string {
  return origin === "package" ? source : abbreviateHome(baseDir);
}
