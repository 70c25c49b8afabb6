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
  const place = (at: Size | undefined, [near, far]: string[], start: number, spare: number, offset: number): number => {
    const share = near && anchor.includes(near) ? 0 : far && anchor.includes(far) ? 1 : 0.5;
    const wanted = typeof at === "number" ? at : start + (cellsOf(at, spare) ?? Math.floor(spare * share));
    return clamp(wanted + offset, start, start + spare);
  };
  return {
    row: place(options.row, ["top", "bottom"], area.row, area.height - height, offsetY),
    col: place(options.col, ["left", "right"], area.col, area.width - width, offsetX),
    width,
    height,
  };
}

function cellsOf(size: Size | undefined, whole: number): number | undefined {
  return typeof size === "string" ? Math.floor((Number.parseFloat(size) * whole) / 100) : size;
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(Math.floor(value) || 0, most));
}
