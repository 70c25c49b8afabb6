import type { ReactNode } from "react";
import { plainText } from "../../render/sanitize.ts";
import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import { Dialog, Gap } from "../kit/dialog.tsx";
import { useHost, useTick } from "../kit/host.ts";
import { List, useList } from "../kit/list.tsx";
import { Paragraph } from "../kit/scroll-pane.tsx";
import { drawRow, nameColumn, REFRESH_MS, type WorkRow } from "./rows.ts";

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
  return ui.custom<BoardChoice>((_tui, _theme, _keys, done) => <Board board={board} done={done} />);
}

function Board({ board, done }: { board: WorkBoard; done(choice: BoardChoice): void }): ReactNode {
  const { theme, height } = useHost();
  useTick(REFRESH_MS);
  const rows = board.rows();
  // Until the user chooses a row, the choice follows the work.
  const candidates = [
    rows.findIndex(({ id }) => id === board.selected),
    rows.findIndex(({ state }) => state === "asking"),
    rows.findIndex(({ state }) => state === "running"),
  ];
  const list = useList(rows, { initial: candidates.find((index) => index >= 0) ?? rows.length, keyOf: ({ id }) => id });
  const keys = Object.entries({ "tui.select.confirm": "open", ...board.actions }).map(([key, action]) => ({
    key,
    label: action,
    run: () => done({ action, rowId: list.selected?.id }),
  }));
  const text = list.selected?.text;
  const column = nameColumn(rows);
  return (
    <Dialog title={board.title()} aside={list.position} keys={keys}>
      <List list={list} maxRows={height} empty="Nothing has started yet.">
        {(row, { width }) => drawRow(row, column, width, theme)}
      </List>
      {text && <Gap />}
      <Paragraph gap={false}>{text && plainText(text)}</Paragraph>
    </Dialog>
  );
}
