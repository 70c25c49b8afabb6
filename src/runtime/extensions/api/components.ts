// What an extension can draw with: line components, as pi has them, and Ink elements.

import type { Theme } from "../../../render/theme/theme.ts";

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

/** A number of cells, or a share of the screen. */
export type Size = number | `${number}%`;

export type OverlayAnchor =
  "center" | `${"top" | "bottom"}-${"left" | "center" | "right"}` | `${"left" | "right"}-center`;

export interface OverlayOptions {
  width?: Size;
  minWidth?: number;
  maxHeight?: Size;
  anchor?: OverlayAnchor;
  row?: Size;
  col?: Size;
  offsetX?: number;
  offsetY?: number;
  margin?: number | { top?: number; right?: number; bottom?: number; left?: number };
  visible?(columns: number, rows: number): boolean;
  /** Leaves the focus where it is. */
  nonCapturing?: boolean;
}

export interface OverlayHandle {
  /** Removes the overlay for good. */
  hide(): void;
  setHidden(hidden: boolean): void;
  isHidden(): boolean;
  focus(): void;
  unfocus(options?: { target: Component | null }): void;
  isFocused(): boolean;
  getBounds(): { row: number; col: number; width: number; height: number } | undefined;
}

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

export interface AutocompleteItem {
  value: string;
  label: string;
  description?: string;
}

export interface AutocompleteProvider {
  triggerCharacters?: string[];
  getSuggestions(
    lines: string[],
    cursorLine: number,
    cursorCol: number,
    options: { signal: AbortSignal; force?: boolean },
  ): Promise<{ items: AutocompleteItem[]; prefix: string } | null>;
  applyCompletion(
    lines: string[],
    cursorLine: number,
    cursorCol: number,
    item: AutocompleteItem,
    prefix: string,
  ): { lines: string[]; cursorLine: number; cursorCol: number };
  shouldTriggerFileCompletion?(lines: string[], cursorLine: number, cursorCol: number): boolean;
}

type Style = (text: string) => string;

export interface EditorTheme {
  borderColor: Style;
  selectList: Record<"selectedPrefix" | "selectedText" | "description" | "scrollInfo" | "noMatch", Style>;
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
  borderColor?: Style;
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
