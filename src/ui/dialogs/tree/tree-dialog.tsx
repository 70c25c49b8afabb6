import type { ReactNode } from "react";
import { sanitizeLine } from "../../../render/sanitize.ts";
import { spread } from "../../../render/text/width.ts";
import type { ThemeToken } from "../../../render/theme/tokens.ts";
import type { ReadonlySessionManager } from "../../../runtime/session/session-manager.ts";
import { idsOf } from "../../keys/actions.ts";
import { excerpt } from "../../widgets/excerpt.ts";
import { emphasize, GUTTER_WIDTH, type Hint, pointer } from "../../widgets/rows.ts";
import type { SelectList } from "../../widgets/select-list.ts";
import { formatAge } from "../age.ts";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "../dialog.tsx";
import { Rows, type Size } from "../panel.tsx";
import { SearchList } from "../search-list.ts";
import { askText } from "../text-prompt.tsx";
import { itemsOf, type OutlineRow, outline, type TreeFilter, type TreeItem } from "./outline.ts";

const MAX_ROWS = 24;

const FILTER_KEYS = {
  "app.tree.filter.default": "default",
  "app.tree.filter.noTools": "no-tools",
  "app.tree.filter.userOnly": "user-only",
  "app.tree.filter.labeledOnly": "labeled-only",
  "app.tree.filter.all": "all",
} as const;
const FILTER_ORDER: TreeFilter[] = Object.values(FILTER_KEYS);

const TAG_COLORS: Record<TreeItem["kind"], ThemeToken> = {
  user: "accent",
  assistant: "success",
  tool: "muted",
  event: "customMessageLabel",
  bookkeeping: "dim",
};

export interface TreeOptions {
  session: ReadonlySessionManager;
  /** Selected at first, in place of the session's position. */
  selectedId?: string;
  setLabel(entryId: string, label: string | undefined): void;
}

/** Resolves with the id of the entry to go to. */
export function pickTreeEntry(host: DialogHost, options: TreeOptions): Promise<string | undefined> {
  return openDialog<string>(host, (context) => new TreeDialog(context, options));
}

class TreeDialog implements Dialog {
  readonly title = "Session tree";
  readonly #context: DialogContext<string>;
  readonly #options: TreeOptions;
  readonly #items: TreeItem[];
  readonly #search: SearchList<OutlineRow>;
  readonly #folded = new Set<string>();
  #filter: TreeFilter;
  #showsLabelTimes = false;
  /** The last entry that was selected, which the selection stays near as the rows change. */
  #anchor: TreeItem | undefined;

  constructor(context: DialogContext<string>, options: TreeOptions) {
    const { session, selectedId } = options;
    this.#context = context;
    this.#options = options;
    this.#filter = context.settings().treeFilterMode;
    this.#items = itemsOf(session.getTree(), new Set(session.getBranch().map(({ id }) => id)));
    this.#search = new SearchList(context, (query) =>
      outline(this.#items, { query, filter: this.#filter, folded: this.#folded }),
    );
    this.#anchor = this.#items.findLast(({ id, active }) => (selectedId ? id === selectedId : active));
    this.#refresh();
  }

  get list(): SelectList<OutlineRow> {
    return this.#search.list;
  }

  get aside(): string {
    return [this.#filter !== "default" && this.#filter, this.list.position].filter(Boolean).join(" · ");
  }

  get hints(): Hint[] {
    const { keys } = this.#context;
    return [
      [keys.text("tui.select.confirm"), "go"],
      [`${keys.text("app.tree.foldOrUp")} ${keys.text("app.tree.unfoldOrDown")}`.trim(), "fold"],
      [keys.text("app.tree.filter.cycleForward"), "filter"],
      [keys.text("app.tree.editLabel"), "label"],
    ];
  }

  readonly #actions = {
    "tui.select.confirm": () => this.list.selected && this.#context.done(this.list.selected.item.id),
    "tui.editor.cursorLeft": () => this.list.page(-1),
    "tui.editor.cursorRight": () => this.list.page(1),
    "app.tree.foldOrUp": () => this.#foldOrGoUp(),
    "app.tree.unfoldOrDown": () => this.#unfoldOrGoDown(),
    "app.tree.editLabel": () => void this.#editLabel(),
    "app.tree.toggleLabelTimestamp": () => {
      this.#showsLabelTimes = !this.#showsLabelTimes;
    },
    "app.tree.filter.cycleForward": () => this.#cycleFilter(1),
    "app.tree.filter.cycleBackward": () => this.#cycleFilter(-1),
  };

  handleInput(event: DialogInput): void {
    const { keys } = this.#context;
    const key = event.type === "key" ? event.key : "";
    const action = keys.find(key, idsOf(this.#actions));
    const filter = keys.find(key, idsOf(FILTER_KEYS));
    this.#anchor = this.list.selected?.item ?? this.#anchor;
    if (action) this.#actions[action]();
    else if (filter) this.#setFilter(this.#filter === FILTER_KEYS[filter] ? "default" : FILTER_KEYS[filter]);
    else this.#searchOrMove(event);
  }

  body(size: Size): ReactNode {
    const rows = this.#search.rows(size, {
      row: ({ item, selected }) => this.#draw(item, selected, size.width - GUTTER_WIDTH - 1),
      maxRows: MAX_ROWS,
    });
    return <Rows rows={rows} />;
  }

  #draw({ item, guides, hasChildren }: OutlineRow, selected: boolean, width: number): string {
    const { theme } = this.#context;
    const { label, labelTimestamp } = item.node;
    const isFolded = hasChildren && this.#folded.has(item.id) && !this.#search.query;
    const dot = item.active ? "●" : "○";
    const mark = theme.fg(item.active ? "accent" : "dim", isFolded ? "▸" : dot);
    const bookmark = label ? theme.fg("warning", `[${sanitizeLine(label)}] `) : "";
    const plain = excerpt(item.text);
    const prominent = selected || (item.active && (item.kind === "user" || item.kind === "assistant"));
    const text = prominent ? emphasize(theme, plain, selected) : theme.fg("muted", plain);
    const tag = theme.fg(TAG_COLORS[item.kind], sanitizeLine(item.tag).padEnd(5));
    // Of deep nesting only the innermost levels are drawn, so that the text keeps its room.
    const lines = theme.fg("dim", guides.slice(-3 * Math.max(1, Math.floor(width / 9))));
    const time = this.#showsLabelTimes && labelTimestamp ? theme.fg("dim", formatAge(new Date(labelTimestamp))) : "";
    return pointer(theme, selected) + spread(`${lines}${mark} ${tag} ${bookmark}${text}`, time, width);
  }

  #searchOrMove(event: DialogInput): void {
    const { query } = this.#search;
    this.#search.handleInput(event);
    if (query !== "" && this.#search.query === "") this.#refresh();
  }

  /** Selects the anchor, or its nearest ancestor that is shown. */
  #refresh(): void {
    this.#search.refresh();
    const indexes = new Map(this.list.items.map(({ item }, index) => [item, index]));
    let shown = this.#anchor;
    while (shown && !indexes.has(shown)) shown = shown.parent;
    this.list.select((shown && indexes.get(shown)) ?? 0);
  }

  #setFilter(filter: TreeFilter): void {
    this.#filter = filter;
    this.#folded.clear();
    this.#refresh();
  }

  #cycleFilter(step: number): void {
    this.#setFilter(FILTER_ORDER.at((FILTER_ORDER.indexOf(this.#filter) + step) % FILTER_ORDER.length) ?? "default");
  }

  #foldOrGoUp(): void {
    const { list } = this;
    const row = list.selected;
    if (row?.startsBranch && row.hasChildren && !this.#folded.has(row.item.id)) {
      this.#folded.add(row.item.id);
      this.#refresh();
    } else {
      list.select(list.items.findLastIndex(({ startsBranch }, index) => startsBranch && index < list.index));
    }
  }

  #unfoldOrGoDown(): void {
    const { list } = this;
    if (list.selected && this.#folded.delete(list.selected.item.id)) {
      this.#refresh();
    } else {
      const next = list.items.findIndex(({ startsBranch }, index) => startsBranch && index > list.index);
      list.select(next < 0 ? list.items.length : next);
    }
  }

  async #editLabel(): Promise<void> {
    const item = this.list.selected?.item;
    if (!item) return;
    const prompt = { title: "Label", initial: item.node.label, placeholder: "Leave empty for no label" };
    const answer = await askText(this.#context, prompt);
    if (answer === undefined) return;
    const label = answer.trim() || undefined;
    this.#options.setLabel(item.id, label);
    item.node = { ...item.node, label, labelTimestamp: label && new Date().toISOString() };
    this.#refresh();
    this.#context.redraw();
  }
}
