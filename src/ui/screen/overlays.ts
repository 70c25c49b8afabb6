import { END_LINK, RESET } from "../../render/text/open-styles.ts";
import { padEnd, sliceColumns } from "../../render/text/width.ts";
import type { OverlayHandle, OverlayOptions } from "../../runtime/extensions/api/components.ts";
import { areaOf, type Bounds, overlaySize, placeOverlay } from "./overlay-geometry.ts";
import type { View } from "./view.ts";

/** `focus` also brings it to the front. */
export interface Overlay extends OverlayHandle {
  readonly view: View;
}

interface Layer {
  view: View;
  options(): OverlayOptions;
  hidden: boolean;
  wantsFocus: boolean;
  bounds: Bounds | undefined;
}

const PLAIN = RESET + END_LINK;

/** Views that float over the screen. The frontmost that wants the keys has them. */
export class Overlays {
  readonly #size: { readonly columns: number; readonly rows: number };
  readonly #requestRender: () => void;
  /** Back to front. */
  #layers: Layer[] = [];
  #focused: Layer | undefined;

  constructor(size: { readonly columns: number; readonly rows: number }, requestRender: () => void) {
    this.#size = size;
    this.#requestRender = requestRender;
  }

  get focused(): View | undefined {
    return this.#focused?.view;
  }

  get isShowing(): boolean {
    return this.#layers.some((layer) => this.#isVisible(layer));
  }

  show(view: View, options: OverlayOptions | (() => OverlayOptions) = {}): Overlay {
    const optionsNow = typeof options === "function" ? options : () => options;
    const wantsFocus = !optionsNow().nonCapturing;
    const layer: Layer = { view, options: optionsNow, hidden: false, wantsFocus, bounds: undefined };
    const others = (): Layer[] => this.#layers.filter((other) => other !== layer);
    const change = (layers: Layer[], fields?: Partial<Layer>): void => {
      Object.assign(layer, fields);
      this.#layers = layers;
      this.#refocus();
      this.#requestRender();
    };
    change([...this.#layers, layer]);
    return {
      view,
      hide: () => change(others(), { bounds: undefined }),
      setHidden: (hidden) => change(this.#layers, { hidden }),
      isHidden: () => layer.hidden,
      focus: () => this.#layers.includes(layer) && change([...others(), layer], { wantsFocus: true }),
      unfocus: () => change(this.#layers, { wantsFocus: false }),
      isFocused: () => this.#focused === layer,
      getBounds: () => layer.bounds,
    };
  }

  /** Draws the overlays into a frame's rows. */
  paint(rows: string[]): void {
    if (this.#layers.length === 0) return;
    this.#refocus();
    const { columns } = this.#size;
    for (const layer of this.#layers) {
      layer.bounds = undefined;
      if (!this.#isVisible(layer)) continue;
      const options = layer.options();
      const { width, maxHeight } = overlaySize(options, columns, rows.length);
      const lines = layer.view.render(width, maxHeight).slice(0, maxHeight);
      layer.bounds = placeOverlay(options, areaOf(options, columns, rows.length), width, lines.length);
      const { row, col } = layer.bounds;
      for (const [index, line] of lines.entries()) {
        const under = rows[row + index];
        if (under === undefined) continue;
        const [left, right] = [padEnd(sliceColumns(under, 0, col), col), sliceColumns(under, col + width)];
        rows[row + index] = left + PLAIN + padEnd(sliceColumns(line, 0, width), width) + PLAIN + right;
      }
    }
  }

  #isVisible({ hidden, options }: Layer): boolean {
    return !hidden && (options().visible?.(this.#size.columns, this.#size.rows) ?? true);
  }

  #refocus(): void {
    const next = this.#layers.findLast((layer) => layer.wantsFocus && this.#isVisible(layer));
    if (next === this.#focused) return;
    this.#focused?.view.setFocused?.(false);
    this.#focused = next;
    next?.view.setFocused?.(true);
  }
}
