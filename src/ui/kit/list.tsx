import { Box } from "ink";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { isClick } from "../terminal/input-event.ts";
import { windowStart } from "../widgets/list-window.ts";
import { GUTTER_WIDTH, INDENT, labelColumn, type MenuItem, menuRow, pointer } from "../widgets/rows.ts";
import { Lines } from "./dialog.tsx";
import { useBox, useHost, useKeys, useMouse, useTheme } from "./host.ts";

const DEFAULT_ROWS = 12;
const DOUBLE_CLICK_MS = 400;

export interface ListOptions<Item> {
  /** The index that is selected until the user moves. */
  initial?: number;
  /** What the selection follows when the items change. By default it is the item itself. */
  keyOf?(item: Item): unknown;
  /** When this changes, as a search does, the selection goes back to `initial`. */
  resetKey?: unknown;
}

export interface ListState<Item> {
  items: readonly Item[];
  index: number;
  selected: Item | undefined;
  /** Stops at either end. */
  select(index: number): void;
  /** Such as `3/40`; empty while the whole list is in sight. */
  position: string;
  box: ReturnType<typeof useBox>;
}

/** The selection of a `List` or a `Menu`. */
export function useList<Item>(items: readonly Item[], options: ListOptions<Item> = {}): ListState<Item> {
  const { initial = 0, keyOf = (item): unknown => item, resetKey } = options;
  const box = useBox();
  const [chosen, setChosen] = useState<{ index: number; key: unknown; resetKey: unknown }>();
  if (chosen && chosen.resetKey !== resetKey) setChosen(undefined);
  const clamp = (index: number): number => Math.max(0, Math.min(index, items.length - 1));
  const isChosen = (item: Item | undefined): boolean => item !== undefined && keyOf(item) === chosen?.key;
  const found = chosen && !isChosen(items[chosen.index]) ? items.findIndex(isChosen) : -1;
  const index = clamp(found >= 0 ? found : (chosen?.index ?? initial));
  const select = (wanted: number): void => {
    const item = items[clamp(wanted)];
    if (item !== undefined) setChosen({ index: clamp(wanted), key: keyOf(item), resetKey });
  };
  const position = items.length > (box.height ?? items.length) ? `${index + 1}/${items.length}` : "";
  return { items, index, selected: items[index], select, position, box };
}

/** The arrow and page keys. A step past either end goes round. */
export function useListKeys({ items, index, select, box }: ListState<unknown>, active = true): void {
  const step = (by: number): void => select((index + by + items.length) % items.length);
  const page = box.height ?? 1;
  const bindings = [
    { key: "tui.select.up", run: () => step(-1) },
    { key: "tui.select.down", run: () => step(1) },
    { key: "tui.select.pageUp", run: () => select(index - page) },
    { key: "tui.select.pageDown", run: () => select(index + page) },
  ];
  useKeys(active ? bindings : [], "list");
}

/** The wheel moves the selection, a click selects the item that `itemAt` finds, and a double click confirms it. */
export function useListMouse(list: ListState<unknown>, itemAt: (y: number) => number | undefined): void {
  const { handlers, keys } = useHost();
  const last = useRef({ y: -1, at: 0 });
  useMouse(list.box.ref, (event) => {
    const wheel = { wheelUp: -1, wheelDown: 1 }[event.action as string];
    const index = wheel ? list.index + wheel : isClick(event) ? itemAt(event.y) : undefined;
    if (index === undefined) return false;
    list.select(index);
    // One click only selects, since it may have been meant to bring the window forward.
    const repeated = !wheel && last.current.y === event.y && performance.now() - last.current.at < DOUBLE_CLICK_MS;
    last.current = { y: repeated || wheel ? -1 : event.y, at: performance.now() };
    const [key = ""] = keys.keysOf("tui.select.confirm");
    if (repeated) [...handlers].some(({ rank, handle }) => rank === "dialog" && handle({ type: "key", key, raw: "" }));
    return true;
  });
}

export interface ListProps<Item> {
  list: ListState<Item>;
  /** How tall it asks to be. It takes less in a low window, and all the room in a full-screen dialog. */
  maxRows?: number;
  /** Shown when there are no items. */
  empty?: string;
  /** False leaves the keys to another list. */
  active?: boolean;
  /** Keeps the selection in the middle, with what surrounds it in sight. */
  centered?: boolean;
  /** One row of text. It is called only for the items in sight. */
  children(item: Item, place: RowPlace): ReactNode;
}

export type RowPlace = { selected: boolean; width: number; index: number };

export function List<Item>(props: ListProps<Item>): ReactNode {
  const { list, maxRows = DEFAULT_ROWS, empty = "Nothing matches.", active = true, children } = props;
  const { items, index, box } = list;
  const theme = useTheme();
  const shown = useRef({ top: 0, mostItems: 1, clicked: -1 }).current;
  // It never gets shorter, or a search field would jump about as the user types.
  shown.mostItems = Math.max(shown.mostItems, items.length);
  const wanted = Math.min(shown.mostItems, maxRows, useHost().height);
  const height = box.height ?? wanted;
  // The window holds still under the mouse, so that the second click of two finds the same item.
  const margin = props.centered ? (height - 1) >> 1 : undefined;
  shown.top = windowStart(shown.top, index, height, items.length, shown.clicked === index ? 0 : margin);
  useListKeys(list, active);
  useListMouse(list, (y) => {
    shown.clicked = shown.top + y;
    return shown.clicked < items.length ? shown.clicked : undefined;
  });
  const width = box.width - GUTTER_WIDTH - 1;
  const rows = items.slice(shown.top, shown.top + height).map((item, y) => {
    const row = { index: shown.top + y, selected: shown.top + y === index, width };
    const [mark, content] = [pointer(theme, row.selected && active), children(item, row)];
    return typeof content === "string" ? mark + content : [mark, content];
  });
  return (
    <Box ref={box.ref} flexDirection="column" height={wanted} minHeight={1} flexGrow={1}>
      <Lines rows={items.length > 0 ? rows : [INDENT + theme.fg("muted", empty)]} />
    </Box>
  );
}

/** A list of plain text in columns: a label, a detail, and a word at the right. */
export function Menu<Item extends MenuItem>(props: Omit<ListProps<Item>, "children">): ReactNode {
  const theme = useTheme();
  const { items, box } = props.list;
  const column = useMemo(() => labelColumn(items, box.width), [items, box.width]);
  return <List {...props}>{(item, { selected, width }) => menuRow(theme, item, selected, column, width)}</List>;
}
