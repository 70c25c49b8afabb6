import type { View } from "../screen/view.ts";
import type { MouseEvent } from "../terminal/input-event.ts";

/** A view that the mouse can act on. */
export interface PointableView extends View {
  /** `y` counts from the view's first row. False leaves the event to the transcript. */
  point?(event: MouseEvent): boolean;
}

export interface PointableList {
  /** Moves the selection, and stops at either end. */
  step(count: number): void;
  /** Selects the item that was drawn on a row, and says whether there was one. */
  selectRow(row: number): boolean;
}

export function isClick({ action, button }: MouseEvent): boolean {
  return action === "press" && button === "left";
}
