import type { Viewport } from "./viewport.ts";

export interface Thumb {
  top: number;
  size: number;
}

/** Undefined while the whole transcript is in view. */
export function thumbOf(viewport: Viewport): Thumb | undefined {
  const { height, rowsAbove, rowsBelow } = viewport;
  const hidden = rowsAbove + rowsBelow;
  if (hidden === 0) return undefined;
  const size = Math.max(1, Math.round((height * height) / (height + hidden)));
  return { top: Math.round(((height - size) * rowsAbove) / hidden), size };
}

/** Takes hold of the scrollbar at a row, and returns what moves it to another. A press beside the thumb jumps there. */
export function grabScrollbar(viewport: Viewport, y: number): (y: number) => void {
  const { top, size } = thumbOf(viewport) ?? { top: 0, size: viewport.height };
  const onThumb = y >= top && y < top + size;
  const grip = onThumb ? y - top : size >> 1;
  const moveTo = (row: number): void => viewport.scrollToShare((row - grip) / Math.max(1, viewport.height - size));
  if (!onThumb) moveTo(y);
  return moveTo;
}
