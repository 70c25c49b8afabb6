import { showControls } from "../../../render/sanitize.ts";
import { idsOf } from "../../keys/actions.ts";
import { markCaret } from "../../screen/view.ts";
import type { InputEvent, KeyEvent } from "../../terminal/input-event.ts";
import { windowStart } from "../../widgets/list-window.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import { graphemeAfter } from "./boundaries.ts";
import { EDIT_ACTIONS, EDITS } from "./editing-actions.ts";
import { Layout, type Row } from "./layout.ts";
import { type Span, TextBuffer } from "./text-buffer.ts";

const ROW_MOVES = {
  "tui.editor.cursorUp": -1,
  "tui.editor.cursorDown": 1,
  "tui.editor.pageUp": -10,
  "tui.editor.pageDown": 10,
};
const ROW_ACTIONS = idsOf(ROW_MOVES);

export interface TextFieldOptions {
  multiline?: boolean;
  /** Draws a dot for each character. */
  secret?: boolean;
  placeholder?: string;
  findAtoms?(text: string): Span[];
}

/** A text buffer that takes keys and draws itself: the inside of the prompt editor and of every dialog's field. */
export class TextField {
  readonly buffer: TextBuffer;
  focused = true;
  private layout = new Layout("", 80);
  private firstRow = 0;
  /** The column that a run of vertical moves aims for, valid while the cursor stays where it left it. */
  private goal: { column: number; cursor: number } | undefined;
  private jump: "forward" | "backward" | undefined;

  constructor(
    private readonly context: ViewContext,
    private readonly options: TextFieldOptions = {},
  ) {
    this.buffer = new TextBuffer(options.findAtoms);
  }

  get text(): string {
    return this.buffer.text;
  }

  /** Whether the next key names a character to jump to. */
  get isJumping(): boolean {
    return this.jump !== undefined;
  }

  get isOnFirstRow(): boolean {
    return this.laidOut().rowAt(this.buffer.cursor) === 0;
  }

  get isOnLastRow(): boolean {
    const layout = this.laidOut();
    return layout.rowAt(this.buffer.cursor) === layout.rows.length - 1;
  }

  /** False if the event means nothing to a text field. */
  handleInput(event: InputEvent): boolean {
    if (event.type === "key") return this.handleKey(event);
    if (event.type !== "paste") return false;
    this.buffer.insert(this.options.multiline ? event.text : event.text.replace(/^\n+|\n+$/g, "").replace(/\n/g, " "));
    return true;
  }

  /** Puts the caret at a cell of the rows that were last drawn. */
  placeCaret(row: number, column: number): void {
    this.buffer.moveTo(this.laidOut().offsetAt(this.firstRow + row, column));
  }

  /** At most `maxRows` rows, among them the caret's. */
  render(width: number, maxRows = 1): { rows: string[]; hiddenAbove: number; hiddenBelow: number } {
    const layout = this.laidOut(Math.max(1, width - 1));
    const caretRow = layout.rowAt(this.buffer.cursor);
    const height = Math.max(1, Math.min(maxRows, layout.rows.length));
    this.firstRow = windowStart(this.firstRow, caretRow, height, layout.rows.length, 0);
    const { atoms } = this.buffer;
    const shown = layout.rows.slice(this.firstRow, this.firstRow + height);
    const rows = shown.map((row) => this.paint(layout.text, row, atoms, this.focused && row === layout.rows[caretRow]));
    const { placeholder = "" } = this.options;
    return {
      rows: this.text === "" && placeholder ? [this.paintPlaceholder(placeholder)] : rows,
      hiddenAbove: this.firstRow,
      hiddenBelow: layout.rows.length - this.firstRow - height,
    };
  }

  private handleKey({ key, text }: KeyEvent): boolean {
    const { keys } = this.context;
    const edit = keys.find(key, EDIT_ACTIONS);
    const rowMove = this.options.multiline ? keys.find(key, ROW_ACTIONS) : undefined;
    if (this.jump) this.jumpTo(text);
    else if (edit) EDITS[edit](this.buffer);
    else if (rowMove) this.moveRows(ROW_MOVES[rowMove]);
    else if (this.options.multiline && keys.matches(key, "tui.input.newLine")) this.buffer.insert("\n");
    else if (keys.matches(key, "tui.editor.jumpForward")) this.jump = "forward";
    else if (keys.matches(key, "tui.editor.jumpBackward")) this.jump = "backward";
    else if (text !== undefined) this.buffer.type(text);
    else return false;
    return true;
  }

  private jumpTo(character: string | undefined): void {
    const { text, cursor } = this.buffer;
    const forward = this.jump === "forward";
    this.jump = undefined;
    if (character === undefined) return;
    const found = forward ? text.indexOf(character, cursor + 1) : text.slice(0, cursor).lastIndexOf(character);
    if (found >= 0) this.buffer.moveTo(found);
  }

  private moveRows(count: number): void {
    const layout = this.laidOut();
    const { cursor } = this.buffer;
    const column = this.goal?.cursor === cursor ? this.goal.column : layout.columnAt(cursor);
    this.buffer.moveTo(layout.offsetAt(layout.rowAt(cursor) + count, column));
    this.goal = { column, cursor: this.buffer.cursor };
  }

  private laidOut(width = this.layout.width): Layout {
    const text = this.options.secret ? "•".repeat(this.text.length) : this.text;
    if (this.layout.text !== text || this.layout.width !== width) this.layout = new Layout(text, width, this.layout);
    return this.layout;
  }

  private paint(text: string, row: Row, atoms: readonly Span[], hasCaret: boolean): string {
    const { cursor } = this.buffer;
    const caret = hasCaret ? [cursor, graphemeAfter(text, cursor)] : [];
    const edges = [...atoms.flatMap(({ start, end }) => [start, end]), ...caret];
    const cuts = new Set([row.start, ...edges.filter((edge) => edge > row.start && edge < row.end)]);
    const pieces = [...cuts].sort((a, b) => a - b);
    const painted = pieces.map((from, index) => {
      const piece = showControls(text.slice(from, pieces[index + 1] ?? row.end));
      if (hasCaret && from === cursor && cursor < row.end) return markCaret(piece);
      return atoms.some(({ start, end }) => start <= from && from < end)
        ? this.context.theme.fg("accent", piece)
        : piece;
    });
    return painted.join("") + (hasCaret && cursor === row.end ? markCaret(" ") : "");
  }

  private paintPlaceholder(placeholder: string): string {
    const { theme } = this.context;
    const cut = this.focused ? graphemeAfter(placeholder, 0) : 0;
    return (cut > 0 ? markCaret(placeholder.slice(0, cut)) : "") + theme.fg("dim", placeholder.slice(cut));
  }
}
