import { Memo } from "../../platform/memo.ts";
import type { WidgetOptions, WidgetPlacement } from "../../runtime/extensions/api/ui.ts";
import type { View } from "../screen/view.ts";
import type { MouseEvent } from "../terminal/input-event.ts";

/** On a screen with fewer rows than this, the editor or a dialog gets them all. */
const MIN_ROWS_FOR_FOOTER = 6;
const MIN_ROWS_FOR_FOOTER_UNDER_DIALOG = 18;

/** The parts that come with a session. Before there is one, the dock holds only dialogs. */
type DockParts = Record<"queue" | "editor" | "footer", View>;

/** The bottom of the screen: queued messages, widgets, the editor or a dialog in its place, and the footer. */
export class Dock implements View {
  private readonly widgets = new Map<string, WidgetOptions & { view: View }>();
  private readonly cache = new Map<View, Memo<readonly string[]>>();
  private parts: DockParts | undefined;
  private customFooter: View | undefined;
  private dialogs: View[] = [];
  /** Where the view with the keyboard was last drawn, which is what a click aims at. */
  private drawn: { view: View | undefined; top: number; height: number } = { view: undefined, top: 0, height: 0 };

  constructor(private readonly requestRender: () => void) {}

  /** The dialog that has the keyboard, if any. */
  get dialog(): View | undefined {
    return this.dialogs.at(-1);
  }

  setParts(parts: DockParts): void {
    this.parts = parts;
    this.requestRender();
  }

  /** Shows a view in the editor's place, over any other, until the returned function closes and disposes of it. */
  present(view: View): () => void {
    this.refocus([...this.dialogs, view]);
    return () => {
      if (!this.dialogs.includes(view)) return;
      this.refocus(this.dialogs.filter((other) => other !== view));
      view.dispose?.();
    };
  }

  /** Undefined removes it. A view that is replaced or removed is disposed of. */
  setWidget(key: string, view: View | undefined, options?: WidgetOptions): void {
    this.widgets.get(key)?.view.dispose?.();
    if (view) this.widgets.set(key, { ...options, view });
    else this.widgets.delete(key);
    this.requestRender();
  }

  /** Undefined brings ours back. */
  setFooter(view: View | undefined): void {
    this.customFooter?.dispose?.();
    this.customFooter = view;
    this.requestRender();
  }

  clearExtensionViews(): void {
    for (const key of [...this.widgets.keys()]) this.setWidget(key, undefined);
    this.setFooter(undefined);
  }

  invalidate(): void {
    this.cache.clear();
  }

  point(event: MouseEvent): boolean {
    const { view, top, height } = this.drawn;
    const y = event.y - top;
    return view === this.focused() && y >= 0 && y < height && (view?.point?.({ ...event, y }) ?? false);
  }

  /** Rows are dealt in order of need: the footer, whatever has the keyboard, the queue, the widgets. */
  render(width: number, maxRows: number): string[] {
    let room = maxRows;
    const draw = (view: View | undefined, limit = room): readonly string[] => {
      const rows = view && limit > 0 ? this.rowsOf(view, width, limit).slice(0, limit) : [];
      room -= rows.length;
      return rows;
    };
    const widgets = (wanted: WidgetPlacement): string[] =>
      [...this.widgets.values()].flatMap(({ view, placement = "aboveEditor", editorOnly }) =>
        placement === wanted && !(editorOnly && this.dialog) ? draw(view) : [],
      );

    const hasFooter =
      !this.dialog?.fullscreen && maxRows >= (this.dialog ? MIN_ROWS_FOR_FOOTER_UNDER_DIALOG : MIN_ROWS_FOR_FOOTER);
    const footer = hasFooter ? draw(this.customFooter ?? this.parts?.footer, Math.floor(maxRows / 2)) : [];
    const focused = draw(this.focused());
    const queue = draw(this.parts?.queue);
    const above = widgets("aboveEditor");
    this.drawn = { view: this.focused(), top: queue.length + above.length, height: focused.length };
    return [...queue, ...above, ...focused, ...widgets("belowEditor"), ...footer];
  }

  private rowsOf(view: View, width: number, maxRows: number): readonly string[] {
    const render = (): readonly string[] => view.render(width, maxRows);
    return view.isCached ? this.cache.getOrInsert(view, new Memo()).get([width, maxRows], render) : render();
  }

  private focused(): View | undefined {
    return this.dialog ?? this.parts?.editor;
  }

  private refocus(dialogs: View[]): void {
    this.focused()?.setFocused?.(false);
    this.dialogs = dialogs;
    this.focused()?.setFocused?.(true);
    this.requestRender();
  }
}
