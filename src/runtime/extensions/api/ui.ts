import type { Theme } from "../../../render/theme/theme.ts";
import type { QuestionUI } from "../../../tools/ask-user/questions.ts";
import type {
  AutocompleteProvider,
  DialogFactory,
  EditorFactory,
  FooterFactory,
  InkElement,
  OverlayHandle,
  OverlayOptions,
  ViewFactory,
} from "./components.ts";

export interface DialogOptions {
  signal?: AbortSignal;
  /** Milliseconds until the dialog dismisses itself. */
  timeout?: number;
}

export interface ConfirmOptions extends DialogOptions {
  /** The answer that Enter gives in the terminal. Pass false for what cannot be undone. */
  initial?: boolean;
}

export interface SelectOptions extends DialogOptions {
  /** The option that is selected at first in the terminal. */
  initial?: string;
}

export interface CustomDialogOptions extends DialogOptions {
  /** Takes the whole screen. */
  fullscreen?: boolean;
  /** The user did not ask for it. It waits for earlier questions and for a pause in typing, as `confirm` does. */
  question?: boolean;
  /** Floats over the screen, where otherwise it takes the editor's place. */
  overlay?: boolean;
  overlayOptions?: OverlayOptions | (() => OverlayOptions);
  onHandle?(handle: OverlayHandle): void;
}

export type NoticeType = "info" | "warning" | "error";
export type WidgetPlacement = "aboveEditor" | "belowEditor";
export interface WidgetOptions {
  placement?: WidgetPlacement;
  /** Hides it while a dialog has the editor's place. */
  editorOnly?: boolean;
}
export type WidgetContent = readonly string[] | ViewFactory | InkElement;

/** Sees each raw sequence before the focused component does, and may swallow or replace it. */
export type TerminalInputHandler = (data: string) => { consume?: boolean; data?: string } | undefined;

/** Questions for the user. A dismissed one gives undefined, and `confirm` false. */
export interface Dialogs {
  select(title: string, options: readonly string[], dialog?: SelectOptions): Promise<string | undefined>;
  confirm(title: string, message: string, dialog?: ConfirmOptions): Promise<boolean>;
  input(title: string, placeholder?: string, dialog?: DialogOptions): Promise<string | undefined>;
  editor(title: string, prefill?: string): Promise<string | undefined>;
}

/** `ctx.ui`. Every member may be called in every mode; what a mode cannot show does nothing. Undefined clears. */
export interface ExtensionUI extends Dialogs, Pick<QuestionUI, "askQuestions"> {
  /** Shows a component until it calls `done`. */
  custom<Result>(factory: DialogFactory<Result>, options?: CustomDialogOptions): Promise<Result | undefined>;
  notify(message: string, type?: NoticeType): void;

  setStatus(key: string, text?: string): void;
  setWidget(key: string, content?: WidgetContent, options?: WidgetOptions): void;
  setHeader(factory?: ViewFactory): void;
  setFooter(factory?: FooterFactory): void;
  setTitle(title: string): void;
  setWorkingMessage(message?: string): void;
  setWorkingVisible(visible: boolean): void;
  setWorkingIndicator(indicator?: { frames?: readonly string[]; intervalMs?: number }): void;
  setHiddenThinkingLabel(label?: string): void;
  getToolsExpanded(): boolean;
  setToolsExpanded(expanded: boolean): void;
  requestRender(): void;

  getEditorText(): string;
  setEditorText(text: string): void;
  pasteToEditor(text: string): void;
  getEditorComponent(): EditorFactory | undefined;
  setEditorComponent(factory?: EditorFactory): void;
  addAutocompleteProvider(wrap: (current: AutocompleteProvider) => AutocompleteProvider): void;
  onTerminalInput(handler: TerminalInputHandler): () => void;

  readonly theme: Theme;
  getAllThemes(): { name: string; path: string | undefined }[];
  getTheme(name: string): Theme | undefined;
  setTheme(theme: string | Theme): { success: boolean; error?: string };
}
