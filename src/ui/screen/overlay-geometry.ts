import type { OverlayOptions, Size } from "../../runtime/extensions/api/components.ts";

export interface Bounds {
  row: number;
  col: number;
  width: number;
  height: number;
}

const DEFAULT_WIDTH = 80;

/** The part of the screen that an overlay's margin leaves it. */
export function areaOf({ margin = 0 }: OverlayOptions, columns: number, rows: number): Bounds {
  const all = typeof margin === "number" ? { top: margin, right: margin, bottom: margin, left: margin } : margin;
  const { top = 0, right = 0, bottom = 0, left = 0 } = all;
  return {
    row: clamp(top, 0, rows - 1),
    col: clamp(left, 0, columns - 1),
    width: clamp(columns - left - right, 1, columns),
    height: clamp(rows - top - bottom, 1, rows),
  };
}

export function overlaySize(
  options: OverlayOptions,
  columns: number,
  rows: number,
): { width: number; maxHeight: number } {
  const area = areaOf(options, columns, rows);
  const width = Math.max(cellsOf(options.width, columns) ?? DEFAULT_WIDTH, options.minWidth ?? 0);
  return {
    width: clamp(width, 1, area.width),
    maxHeight: clamp(cellsOf(options.maxHeight, rows) ?? rows, 1, area.height),
  };
}

export function placeOverlay(options: OverlayOptions, area: Bounds, width: number, height: number): Bounds {
  const { anchor = "center", offsetX = 0, offsetY = 0 } = options;
  const vertical = shareOf(anchor, "top", "bottom");
  const horizontal = shareOf(anchor, "left", "right");
  return {
    row: area.row + offsetIn(area.height - height, relativeTo(area.row, options.row), vertical, offsetY),
    col: area.col + offsetIn(area.width - width, relativeTo(area.col, options.col), horizontal, offsetX),
    width,
    height,
  };
}

/** A position in cells is given from the screen's edge; a percentage is of the room to spare. */
function relativeTo(start: number, position: Size | undefined): Size | undefined {
  return typeof position === "number" ? position - start : position;
}

function offsetIn(spare: number, position: Size | undefined, share: number, shift: number): number {
  return clamp((cellsOf(position, spare) ?? Math.floor(spare * share)) + shift, 0, spare);
}

/** How much of the room to spare lies before an overlay with this anchor. */
function shareOf(anchor: string, near: string, far: string): number {
  if (anchor.includes(near)) return 0;
  return anchor.includes(far) ? 1 : 0.5;
}

function cellsOf(size: Size | undefined, whole: number): number | undefined {
  return typeof size === "string" ? Math.floor((Number.parseFloat(size) * whole) / 100) : size;
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(Math.floor(value) || 0, most));
}
