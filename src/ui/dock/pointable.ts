import type { View } from "../screen/view.ts";
import type { MouseEvent } from "../terminal/input-event.ts";

/** A view that the mouse can act on. */
export interface PointableView extends View {
  /** `y` counts from the view's first row. False leaves the event to the transcript. */
  point?(event: MouseEvent): boolean;
}

export function isClick({ action, button }: MouseEvent): boolean {
  return action === "press" && button === "left";
}
