// pi's own components, on top of its widget library.

import type { EditorOptions, EditorTheme, TUI } from "@earendil-works/pi-tui";
import * as piTui from "@earendil-works/pi-tui";
import type { Paint, Theme } from "../../render/theme/theme.ts";
import type { ThemeToken } from "../../render/theme/tokens.ts";
import type { Keybindings, Tui } from "../../runtime/extensions/api/components.ts";
import { adoptPiTui } from "../../ui/extensions/globals.ts";
import { DynamicBorder, keyHint } from "./styles.ts";

adoptPiTui(piTui);

/** The widgets are typed for pi's whole screen, but use only the part of it that ours has. */
function asLibraryTui(tui: Tui): TUI {
  return tui as Tui & TUI;
}

/** The base of a replacement editor: a key that reaches `super.handleInput` goes to the app first, then to the text. */
export class CustomEditor extends piTui.Editor {
  onAppKey: ((data: string) => boolean) | undefined = undefined;

  constructor(tui: Tui, theme: EditorTheme, _keybindings: Keybindings, options?: EditorOptions) {
    super(asLibraryTui(tui), theme, options);
  }

  override handleInput(data: string): void {
    if (this.isShowingAutocomplete() || !this.onAppKey?.(data)) super.handleInput(data);
  }
}

/** A spinner between two rules, which Escape cancels. */
export class BorderedLoader extends piTui.Container {
  onAbort?: () => void;
  readonly #loader: piTui.CancellableLoader;
  readonly #cancellable: boolean;

  constructor(tui: Tui, theme: Theme, message: string, { cancellable = true } = {}) {
    super();
    const paint =
      (token: ThemeToken): Paint =>
      (text) =>
        theme.fg(token, text);
    this.#cancellable = cancellable;
    this.#loader = new piTui.CancellableLoader(asLibraryTui(tui), paint("accent"), paint("muted"), message);
    this.#loader.onAbort = () => this.onAbort?.();
    const rule = new DynamicBorder(paint("border"));
    const hint = cancellable ? [new piTui.Text(keyHint("tui.select.cancel", "cancel"), 1, 1)] : [];
    for (const child of [rule, this.#loader, ...hint, rule]) this.addChild(child);
  }

  get signal(): AbortSignal {
    return this.#loader.signal;
  }

  handleInput(data: string): void {
    if (this.#cancellable) this.#loader.handleInput(data);
  }

  dispose(): void {
    this.#loader.dispose();
  }
}

export function truncateToVisualLines(text: string, most: number, width: number, paddingX = 0, keep = "end"): object {
  const rows = new piTui.Text(text, paddingX, 0).render(width);
  const skippedCount = Math.max(0, rows.length - most);
  return { visualLines: keep === "end" ? rows.slice(skippedCount) : rows.slice(0, most), skippedCount };
}
