import type { MouseEvent } from "../../terminal/input-event.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import type { PlacedRow, Point } from "../block-list.ts";
import { Selection, type SelectionUnit } from "./selection.ts";
import type { Viewport } from "./viewport.ts";

const MULTI_CLICK_MS = 400;
const EDGE_SCROLL_MS = 40;
/** The column of a pointer that is below the last row. */
const PAST_ANY_ROW = 10_000;
const UNITS: SelectionUnit[] = ["character", "word", "line"];

export interface BrowseContext extends ViewContext {
  terminal: Pick<Terminal, "columns" | "cellSize">;
  copy(text: string): void;
  paste(): void;
}

/** What the left button holds. `grip` is the row of the thumb by which it does. */
type Gesture = { type: "scrollbar"; grip: number } | { type: "text"; origin: Point; x: number; y: number };

/** What the mouse does in the transcript: scroll, select, copy, paste and fold. */
export class MouseHandler {
  selection: Selection | undefined;
  /** The rows as they were last drawn, which is what the user aimed at. */
  shown: readonly PlacedRow[] = [];
  private gesture: Gesture | undefined;
  private lastPress = { x: -1, y: -1, at: 0, count: 0 };
  /** Scrolls on while the pointer is held at an edge, or waits to see whether a click is the first of two. */
  private timer: Timer | undefined;

  constructor(
    private readonly viewport: Viewport,
    private readonly context: BrowseContext,
  ) {}

  handle({ action, button, x, y }: MouseEvent): void {
    if (action === "wheelUp") this.scroll(-this.context.settings().wheelScrollLines);
    else if (action === "wheelDown") this.scroll(this.context.settings().wheelScrollLines);
    else if (button === "left") this[action](x, y);
    else if (button === "right" && action === "press") {
      if (this.selection) this.copy();
      else this.context.paste();
      this.cancel();
    }
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.gesture = undefined;
    this.selection = undefined;
  }

  private press(x: number, y: number): void {
    const { settings, terminal } = this.context;
    this.cancel();
    if (y >= this.viewport.height) return;
    if (x === terminal.columns - 1 && settings().fullscreenScrollbar !== "hidden") this.grabScrollbar(y);
    else this.grabText(x, y);
  }

  /** A press beside the thumb jumps there. */
  private grabScrollbar(y: number): void {
    const { top, size } = this.viewport.thumb;
    const onThumb = y >= top && y < top + size;
    this.gesture = { type: "scrollbar", grip: onThumb ? y - top : size >> 1 };
    if (!onThumb) this.drag(0, y);
  }

  private grabText(x: number, y: number): void {
    const last = this.lastPress;
    const again = y === last.y && Math.abs(x - last.x) <= 1 && performance.now() - last.at < MULTI_CLICK_MS;
    const count = again ? (last.count + 1) % UNITS.length : 0;
    this.lastPress = { x, y, at: performance.now(), count };

    const origin = this.pointAt(x, y, this.shown);
    this.gesture = origin && { type: "text", origin, x, y };
    if (origin && count > 0) this.selection = new Selection(this.viewport.blocks, origin, UNITS[count] ?? "word");
  }

  private drag(x: number, y: number): void {
    const { gesture, viewport } = this;
    if (gesture?.type === "scrollbar") {
      viewport.scrollToShare((y - gesture.grip) / Math.max(1, viewport.height - viewport.thumb.size));
    } else if (gesture) {
      this.gesture = { ...gesture, x, y };
      this.extendSelection();
      clearTimeout(this.timer);
      const step = y <= 0 && y !== this.lastPress.y ? -1 : Math.max(0, y - viewport.height + 1);
      if (step !== 0) this.timer = setInterval(() => this.scroll(step), EDGE_SCROLL_MS);
    }
  }

  private release(): void {
    const { gesture } = this;
    this.gesture = undefined;
    if (gesture?.type !== "text") return;
    clearTimeout(this.timer);
    // A click may yet turn out to be the first of two, which must find the rows where they were.
    if (!this.selection) this.timer = setTimeout(() => this.toggleAt(gesture.origin), MULTI_CLICK_MS);
    else if (this.context.settings().copyOnSelect) this.copy();
  }

  private scroll(rows: number): void {
    this.viewport.scrollBy(rows);
    this.extendSelection();
    this.context.requestRender();
  }

  private extendSelection(): void {
    if (this.gesture?.type !== "text") return;
    const { origin, x, y } = this.gesture;
    this.selection ??= new Selection(this.viewport.blocks, origin, "character");
    this.selection.extendTo(this.pointAt(x, y, this.viewport.rows()) ?? origin);
  }

  private copy(): void {
    const text = this.selection?.text();
    if (text) this.context.copy(text);
  }

  /** Only a block's first row and its hints are handles, so that clicking the window to focus it folds nothing. */
  private toggleAt({ block: index, row }: Point): void {
    const block = this.viewport.blocks.at(index);
    const rows = this.viewport.blocks.rowsOf(index);
    const isHandle = row === rows.findIndex(({ text }) => text !== "") || rows[row]?.ornament;
    if (block?.fold && isHandle) this.viewport.toggle(block);
    this.context.requestRender();
  }

  private pointAt(x: number, y: number, rows: readonly PlacedRow[]): Point | undefined {
    const placed = rows[Math.max(0, Math.min(y, rows.length - 1))];
    const column = y >= rows.length ? PAST_ANY_ROW : Math.max(0, x - this.context.settings().outputPad);
    return placed && { block: placed.block, row: placed.row, column };
  }
}
