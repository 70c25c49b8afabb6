import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import { GUTTER_WIDTH, type Hint, pointer } from "../widgets/rows.ts";
import { bodyHeight, framed, keyFor, live } from "./live.ts";
import { drawRows, type WorkRow } from "./rows.ts";

export interface WorkBoard {
  title(): string;
  rows(): WorkRow[];
  /** What else can be done, by the letter that does it. */
  actions: Record<string, string>;
  /** The row to start on. */
  selected?: string;
}

export interface BoardChoice {
  /** One of the board's actions, or "open". */
  action: string;
  rowId: string | undefined;
}

/** Shows a live list in the editor's place, until the user acts on a row or closes it. */
export function showBoard(ui: ExtensionUI, board: WorkBoard): Promise<BoardChoice | undefined> {
  let selected = board.selected;
  /** Until the user chooses a row, the choice follows the work. */
  const indexIn = (rows: WorkRow[]): number => {
    const candidates = [
      rows.findIndex(({ id }) => id === selected),
      rows.findIndex(({ state }) => state === "asking"),
      rows.findIndex(({ state }) => state === "running"),
    ];
    return candidates.find((index) => index >= 0) ?? rows.length - 1;
  };

  return ui.custom<BoardChoice | undefined>((tui, theme, keys, done) =>
    live(tui, {
      render(width) {
        const rows = board.rows();
        const index = indexIn(rows);
        const height = bodyHeight(tui);
        const first = Math.max(0, Math.min(index - Math.floor(height / 2), rows.length - height));
        const shown = drawRows(rows.slice(first, first + height), width - GUTTER_WIDTH - 1, theme);
        const body = shown.map((row, offset) => pointer(theme, first + offset === index) + row);
        const hints: Hint[] = [
          [keyFor(keys, "confirm"), "open"],
          ...Object.entries(board.actions),
          [keyFor(keys, "cancel"), "close"],
        ];
        return framed({ title: board.title(), body, hints }, width, theme);
      },
      handleInput(data) {
        const rows = board.rows();
        const index = indexIn(rows);
        const action = keys.matches(data, "tui.select.confirm")
          ? "open"
          : board.actions[data.length === 1 ? data.toLowerCase() : ""];
        if (keys.matches(data, "tui.select.cancel")) done(undefined);
        else if (action) done({ action, rowId: rows[index]?.id });
        else if (keys.matches(data, "tui.select.up")) selected = rows.at(index - 1)?.id;
        else if (keys.matches(data, "tui.select.down")) selected = rows[(index + 1) % rows.length]?.id;
      },
    }),
  );
}
