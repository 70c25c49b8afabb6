// What an extension can draw with: line components, as pi has them, and Ink elements.

import type { AutocompleteProvider, EditorTheme, OverlayHandle, OverlayOptions } from "@earendil-works/pi-tui";
import type { Theme } from "../../../render/theme/theme.ts";

export type { AutocompleteItem, OverlayAnchor, SizeValue as Size } from "@earendil-works/pi-tui";
export type { AutocompleteProvider, EditorTheme, OverlayHandle, OverlayOptions };

/** Anything that draws itself as lines. Every pi-tui widget is one. */
export interface Component {
  /** Lines of at most `width` cells, which may carry ANSI styles. The caller never changes the array. */
  render(width: number): readonly string[];
  /** Gets one raw terminal sequence at a time while the component has the focus. */
  handleInput?(data: string): unknown;
  wantsKeyRelease?: boolean;
  /** Drops cached lines, as after a change of theme. */
  invalidate?(): void;
  dispose?(): void;
  /** Kept up to date by the host, where the component declares it. */
  focused?: boolean;
}

/** What JSX evaluates to. */
export interface InkElement {
  type: unknown;
  props: unknown;
  key: string | null;
}

export type View = Component | InkElement;

/** The screen, as a component's factory is given it. */
export interface Tui {
  readonly terminal: { readonly rows: number; readonly columns: number; write(data: string): void };
  requestRender(force?: boolean): void;
  showOverlay(component: Component, options?: OverlayOptions): OverlayHandle;
  setFocus(component: Component | null): void;
  getFocusedComponent(): Component | null;
  /** Lends the terminal to a child process until `start`. */
  stop(): void;
  start(): void;
}

export interface Keybindings {
  /** Whether a raw sequence is bound to an action, such as "tui.select.up". */
  matches(data: string, action: string): boolean;
  getKeys(action: string): string[];
}

export interface FooterData {
  getGitBranch(): string | null;
  getExtensionStatuses(): ReadonlyMap<string, string>;
  onBranchChange(listener: () => void): () => void;
}

/** A replacement for the prompt editor. The host moves the draft into it and sets the three callbacks. */
export interface EditorComponent extends Component {
  getText(): string;
  setText(text: string): void;
  onSubmit?(text: string): void;
  onChange?(text: string): void;
  /** Offers a key to the app, as for interrupting or changing the model. True if the app took it. */
  onAppKey?(data: string): boolean;
  /** The text with pastes in place of their markers. */
  getExpandedText?(): string;
  insertTextAtCursor?(text: string): void;
  addToHistory?(text: string): void;
  setAutocompleteProvider?(provider: AutocompleteProvider): void;
  borderColor?: EditorTheme["borderColor"];
}

export type ViewFactory = (tui: Tui, theme: Theme) => View;
export type FooterFactory = (tui: Tui, theme: Theme, footerData: FooterData) => View;
export type EditorFactory = (tui: Tui, theme: EditorTheme, keybindings: Keybindings) => EditorComponent;
export type DialogFactory<Result> = (
  tui: Tui,
  theme: Theme,
  keybindings: Keybindings,
  done: (result: Result) => void,
) => View | Promise<View>;
