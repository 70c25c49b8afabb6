import { type ReactNode, useMemo, useState } from "react";
import { markdownGist } from "../../../render/format.ts";
import { sanitizeLine } from "../../../render/sanitize.ts";
import { spread } from "../../../render/text/width.ts";
import type { ThemeToken } from "../../../render/theme/tokens.ts";
import type { SessionManager } from "../../../runtime/session/session-manager.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { useHost } from "../../kit/host.ts";
import { List, type RowPlace, useList } from "../../kit/list.tsx";
import { SearchInput } from "../../kit/text-input.tsx";
import { excerpt } from "../../widgets/excerpt.ts";
import { emphasize } from "../../widgets/rows.ts";
import { formatAge } from "../age.ts";
import type { Opened } from "../open-dialog.ts";
import { askText } from "../text-prompt.tsx";
import { itemsOf, type OutlineRow, outline, type TreeFilter, type TreeItem } from "./outline.ts";

const MAX_ROWS = 24;

const FOLD_KEYS = ["app.tree.foldOrUp", "app.tree.unfoldOrDown"];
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

/** It gives the id of the entry to go to. */
interface TreeProps extends Opened<string> {
  session: SessionManager;
  /** Selected at first, in place of the session's position. */
  selectedId?: string;
}

export function TreeDialog({ session, selectedId, host, done }: TreeProps): ReactNode {
  const { theme, settings } = useHost();
  const [items] = useState(() => itemsOf(session.getTree(), new Set(session.getBranch().map(({ id }) => id))));
  const [showsTimes, setShowsTimes] = useState(false);
  /** `anchor` is the entry that was selected before the rows changed, which the selection stays near. */
  const [view, setView] = useState(() => ({
    typed: "",
    filter: settings().treeFilterMode,
    folded: new Set<string>(),
    anchor: items.findLast(({ id, active }) => (selectedId ? id === selectedId : active)),
  }));
  const { rows, initial } = useMemo(() => {
    const query = view.typed.trim();
    const shown = outline(items, { ...view, query });
    return { rows: shown, initial: query ? 0 : nearest(shown, view.anchor) };
  }, [items, view]);
  const list = useList(rows, { initial, resetKey: view });
  const { selected, index, select } = list;
  const { typed, filter, folded } = view;

  const change = (fields: Partial<typeof view>): void =>
    setView({ ...view, anchor: selected?.item ?? view.anchor, ...fields });
  const setFilter = (next: TreeFilter = "default"): void => change({ filter: next, folded: new Set() });
  const cycleFilter = (step: number): void =>
    setFilter(FILTER_ORDER.at((FILTER_ORDER.indexOf(filter) + step) % FILTER_ORDER.length));
  const toggleFold = (id: string): void => change({ folded: folded.symmetricDifference(new Set([id])) });
  const foldOrGoUp = (): void =>
    selected?.startsBranch && selected.hasChildren && !folded.has(selected.item.id)
      ? toggleFold(selected.item.id)
      : select(rows.findLastIndex(({ startsBranch }, at) => startsBranch && at < index));
  const unfoldOrGoDown = (): void => {
    const next = rows.findIndex(({ startsBranch }, at) => startsBranch && at > index);
    if (selected && folded.has(selected.item.id)) toggleFold(selected.item.id);
    else select(next < 0 ? rows.length : next);
  };
  const editLabel = async (item: TreeItem): Promise<void> => {
    const prompt = { title: "Label", initial: item.node.label, placeholder: "Leave empty for no label" };
    const answer = await askText(host, prompt);
    if (answer === undefined) return;
    const label = answer.trim() || undefined;
    session.appendLabelChange(item.id, label);
    item.node = { ...item.node, label, labelTimestamp: label && new Date().toISOString() };
    change({});
  };
  const page = list.box.height ?? 1;
  const keys = [
    { key: "tui.select.confirm", label: "go", run: () => selected && done(selected.item.id) },
    { key: "tui.editor.cursorLeft", run: () => select(index - page) },
    { key: "tui.editor.cursorRight", run: () => select(index + page) },
    { key: FOLD_KEYS, label: "fold", run: (nth: number) => (nth ? unfoldOrGoDown() : foldOrGoUp()) },
    { key: "app.tree.filter.cycleForward", label: "filter", run: () => cycleFilter(1) },
    { key: "app.tree.filter.cycleBackward", run: () => cycleFilter(-1) },
    { key: "app.tree.editLabel", label: "label", run: () => selected && editLabel(selected.item) },
    { key: "app.tree.toggleLabelTimestamp", run: () => setShowsTimes(!showsTimes) },
    ...Object.entries(FILTER_KEYS).map(([key, name]) => ({
      key,
      run: () => setFilter(filter === name ? "default" : name),
    })),
  ];

  const row = ({ item, guides, hasChildren }: OutlineRow, { selected: isSelected, width }: RowPlace): string => {
    const { label, labelTimestamp } = item.node;
    const isFolded = hasChildren && folded.has(item.id) && !typed.trim();
    const dot = item.active ? "●" : "○";
    const mark = theme.fg(item.active ? "accent" : "dim", isFolded ? "▸" : dot);
    const bookmark = label ? theme.fg("warning", `[${sanitizeLine(label)}] `) : "";
    const plain = excerpt(item.kind === "assistant" || item.kind === "event" ? markdownGist(item.text) : item.text);
    const prominent = isSelected || (item.active && (item.kind === "user" || item.kind === "assistant"));
    const text = prominent ? emphasize(theme, plain, isSelected) : theme.fg("muted", plain);
    const tag = theme.fg(TAG_COLORS[item.kind], sanitizeLine(item.tag).padEnd(5));
    // Of deep nesting only the innermost levels are drawn, so that the text keeps its room.
    const lines = theme.fg("dim", guides.slice(-3 * Math.max(1, Math.floor(width / 9))));
    const time = showsTimes && labelTimestamp ? theme.fg("dim", formatAge(new Date(labelTimestamp))) : "";
    return spread(`${lines}${mark} ${tag} ${bookmark}${text}`, time, width);
  };
  const aside = [filter !== "default" && filter, list.position].filter(Boolean).join(" · ");
  return (
    <Dialog title="Session tree" aside={aside} keys={keys}>
      <SearchInput value={typed} onChange={(text) => change({ typed: text })} />
      <List list={list} maxRows={MAX_ROWS}>
        {row}
      </List>
    </Dialog>
  );
}

/** The row of an entry, or of its nearest ancestor that is shown. */
function nearest(rows: readonly OutlineRow[], entry: TreeItem | undefined): number {
  const indexes = new Map(rows.map(({ item }, index) => [item, index]));
  let shown = entry;
  while (shown && !indexes.has(shown)) shown = shown.parent;
  return (shown && indexes.get(shown)) ?? 0;
}
