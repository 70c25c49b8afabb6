import type { MouseEvent } from "../../terminal/input-event.ts";
import type { PlacedRow } from "../block-list.ts";
import { grabScrollbar } from "./scrollbar.ts";
import { type Point, Selection, type SelectionUnit } from "./selection.ts";
import type { Viewport } from "./viewport.ts";

const MULTI_CLICK_MS = 400;
const EDGE_SCROLL_MS = 40;
/** The column of a pointer that is below the last row. */
const PAST_ANY_ROW = 10_000;
const UNITS: SelectionUnit[] = ["character", "word", "line"];

export interface MouseHost {
  /** The rows as they were last drawn, which is what the user aimed at. */
  shownRows(): readonly PlacedRow[];
  /** The columns at which the text starts and, if there is one, the scrollbar stands. */
  columns(): { text: number; scrollbar: number | undefined };
  selected(): void;
  clicked(point: Point): void;
  requestRender(): void;
}

type Gesture = { type: "scrollbar"; moveTo(y: number): void } | { type: "text"; origin: Point; x: number; y: number };

/** What the left button does in the transcript: select, click and drag the scrollbar. */
export class MouseHandler {
  selection: Selection | undefined;
  readonly #viewport: Viewport;
  readonly #host: MouseHost;
  #gesture: Gesture | undefined;
  #lastPress = { x: -1, y: -1, at: 0, count: 0 };
  #edgeTimer: Timer | undefined;
  #clickTimer: Timer | undefined;

  constructor(viewport: Viewport, host: MouseHost) {
    this.#viewport = viewport;
    this.#host = host;
  }

  handle({ action, x, y }: MouseEvent): void {
    if (action === "press") this.#press(x, y);
    else if (action === "drag") this.#drag(x, y);
    else if (action === "release") this.#release();
  }

  /** The rows have moved under a pointer that may be holding a selection. */
  scrolled(): void {
    if (this.#gesture?.type === "text") this.#extend(this.#gesture, this.#viewport.rows());
  }

  cancel(): void {
    clearInterval(this.#edgeTimer);
    clearTimeout(this.#clickTimer);
    this.#gesture = undefined;
    this.selection = undefined;
  }

  #press(x: number, y: number): void {
    this.cancel();
    if (y >= this.#viewport.height) return;
    if (x === this.#host.columns().scrollbar) {
      this.#gesture = { type: "scrollbar", moveTo: grabScrollbar(this.#viewport, y) };
      return;
    }
    const last = this.#lastPress;
    const again = y === last.y && Math.abs(x - last.x) <= 1 && performance.now() - last.at < MULTI_CLICK_MS;
    const count = again ? (last.count + 1) % UNITS.length : 0;
    this.#lastPress = { x, y, at: performance.now(), count };

    const origin = this.#pointAt(x, y, this.#host.shownRows());
    if (!origin) return;
    this.#gesture = { type: "text", origin, x, y };
    if (count > 0) this.selection = new Selection(this.#viewport.blocks, origin, UNITS[count] ?? "word");
  }

  #drag(x: number, y: number): void {
    const gesture = this.#gesture;
    if (gesture?.type === "scrollbar") gesture.moveTo(y);
    if (gesture?.type !== "text") return;
    const movedRow = y !== this.#lastPress.y;
    this.#gesture = { ...gesture, x, y };
    this.#extend(this.#gesture, this.#viewport.rows());

    clearInterval(this.#edgeTimer);
    const step = y <= 0 && movedRow ? -1 : Math.max(0, y - this.#viewport.height + 1);
    if (step === 0) return;
    this.#edgeTimer = setInterval(() => {
      this.#viewport.scrollBy(step);
      this.scrolled();
      this.#host.requestRender();
    }, EDGE_SCROLL_MS);
  }

  #release(): void {
    const gesture = this.#gesture;
    this.#gesture = undefined;
    clearInterval(this.#edgeTimer);
    if (gesture?.type !== "text") return;
    if (this.selection) this.#host.selected();
    // A click may yet turn out to be the first of two, which must find the rows where they were.
    else this.#clickTimer = setTimeout(() => this.#host.clicked(gesture.origin), MULTI_CLICK_MS);
  }

  #extend({ origin, x, y }: Gesture & { type: "text" }, rows: readonly PlacedRow[]): void {
    this.selection ??= new Selection(this.#viewport.blocks, origin, "character");
    this.selection.extendTo(this.#pointAt(x, y, rows) ?? origin);
  }

  #pointAt(x: number, y: number, rows: readonly PlacedRow[]): Point | undefined {
    const placed = rows[Math.max(0, Math.min(y, rows.length - 1))];
    const column = y >= rows.length ? PAST_ANY_ROW : Math.max(0, x - this.#host.columns().text);
    return placed && { block: placed.block, row: placed.row, column };
  }
}
