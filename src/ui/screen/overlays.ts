import { END_LINK, RESET } from "../../render/text/open-styles.ts";
import { padEnd, sliceColumns } from "../../render/text/width.ts";
import type { Component, OverlayHandle, OverlayOptions, Size } from "../../runtime/extensions/api/components.ts";
import type { View } from "./view.ts";

interface Overlay {
  view: View;
  /** What an extension knows it by. */
  component: Component | undefined;
  options(): OverlayOptions;
  hidden?: boolean;
  wantsFocus: boolean;
  bounds?: ReturnType<OverlayHandle["getBounds"]>;
}

const PLAIN = RESET + END_LINK;
const DEFAULT_WIDTH = 80;

/** Views that float over the screen. The frontmost that wants the keys has them. */
export class Overlays {
  focused: Overlay | undefined;
  /** Back to front. */
  private readonly shown = new Set<Overlay>();

  constructor(
    private readonly size: { readonly columns: number; readonly rows: number },
    private readonly requestRender: () => void,
  ) {}

  get isShowing(): boolean {
    return this.shown.values().some((overlay) => this.isVisible(overlay));
  }

  show(view: View, component: Component | undefined, options: () => OverlayOptions): OverlayHandle {
    const overlay: Overlay = { view, component, options, wantsFocus: !options().nonCapturing };
    this.shown.add(overlay);
    this.change(overlay);
    return {
      hide: () => this.remove(overlay),
      setHidden: (hidden) => this.change(overlay, { hidden }),
      isHidden: () => overlay.hidden ?? false,
      focus: () => this.raise(overlay),
      unfocus: (to) => {
        this.change(overlay, { wantsFocus: false });
        if (to) this.focus(to.target);
      },
      isFocused: () => this.focused === overlay,
      getBounds: () => overlay.bounds,
    };
  }

  /** An overlay's component takes the keys; anything else gives them back to the dock. */
  focus(component: Component | null): void {
    const target = this.shown.values().find((overlay) => overlay.component === component);
    if (target) this.raise(target);
    else for (const overlay of this.shown) this.change(overlay, { wantsFocus: false });
  }

  /** Closes the frontmost `count`. */
  close(count = this.shown.size): void {
    for (const overlay of [...this.shown].slice(-count)) this.remove(overlay);
  }

  /** Draws the overlays into a frame's rows. */
  paint(rows: string[]): void {
    this.refocus();
    for (const overlay of this.shown) {
      overlay.bounds = undefined;
      if (!this.isVisible(overlay)) continue;
      const { lines, row, col, width } = layOut(overlay, this.size.columns, rows.length);
      overlay.bounds = { row, col, width, height: lines.length };
      for (const [index, line] of lines.slice(0, rows.length - row).entries()) {
        const under = rows[row + index] ?? "";
        const [left, right] = [padEnd(sliceColumns(under, 0, col), col), sliceColumns(under, col + width)];
        rows[row + index] = left + PLAIN + padEnd(sliceColumns(line, 0, width), width) + PLAIN + right;
      }
    }
  }

  private raise(overlay: Overlay): void {
    if (this.shown.delete(overlay)) this.shown.add(overlay);
    this.change(overlay, { wantsFocus: true });
  }

  private remove(overlay: Overlay): void {
    if (!this.shown.delete(overlay)) return;
    this.change(overlay, { bounds: undefined });
    overlay.view.dispose?.();
  }

  private change(overlay: Overlay, fields?: Partial<Overlay>): void {
    Object.assign(overlay, fields);
    this.refocus();
    this.requestRender();
  }

  private isVisible({ hidden, options }: Overlay): boolean {
    return !hidden && (options().visible?.(this.size.columns, this.size.rows) ?? true);
  }

  private refocus(): void {
    const next = [...this.shown].findLast((overlay) => overlay.wantsFocus && this.isVisible(overlay));
    if (next === this.focused) return;
    this.focused?.view.setFocused?.(false);
    this.focused = next;
    next?.view.setFocused?.(true);
  }
}

function layOut(
  overlay: Overlay,
  columns: number,
  rows: number,
): { lines: readonly string[]; row: number; col: number; width: number } {
  const { margin = 0, anchor = "center", offsetX = 0, offsetY = 0, minWidth = 0, ...wanted } = overlay.options();
  const sides = typeof margin === "number" ? { top: margin, right: margin, bottom: margin, left: margin } : margin;
  const { top = 0, right = 0, bottom = 0, left = 0 } = sides;
  const [across, down] = [clamp(columns - left - right, 1, columns), clamp(rows - top - bottom, 1, rows)];
  const width = clamp(Math.max(cellsOf(wanted.width ?? DEFAULT_WIDTH, columns), minWidth), 1, across);
  const maxHeight = clamp(cellsOf(wanted.maxHeight ?? rows, rows), 1, down);
  const lines = overlay.view.render(width, maxHeight).slice(0, maxHeight);
  const row = place(
    wanted.row ?? shareOf(anchor, "top", "bottom"),
    offsetY,
    clamp(top, 0, rows - 1),
    down - lines.length,
  );
  const col = place(
    wanted.col ?? shareOf(anchor, "left", "right"),
    offsetX,
    clamp(left, 0, columns - 1),
    across - width,
  );
  return { lines, row, col, width };
}

/** A position in cells is given from the screen's edge; a percentage is of the room to spare after the margin. */
function place(position: Size, shift: number, margin: number, spare: number): number {
  const offset = typeof position === "number" ? position - margin : cellsOf(position, spare);
  return margin + clamp(offset + shift, 0, spare);
}

function shareOf(anchor: string, near: string, far: string): Size {
  if (anchor.includes(near)) return "0%";
  return anchor.includes(far) ? "100%" : "50%";
}

function cellsOf(size: Size, whole: number): number {
  return typeof size === "string" ? Math.floor((Number.parseFloat(size) * whole) / 100) : size;
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(Math.floor(value) || 0, most));
}
