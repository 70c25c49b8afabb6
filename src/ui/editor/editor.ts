import type { AutocompleteProvider } from "../../runtime/extensions/api/components.ts";
import type { View } from "../screen/view.ts";
import type { InputEvent, KeyEvent } from "../terminal/input-event.ts";

/** Where prompts are written: our own editor, or an extension's. */
export interface Editor extends View {
  handleInput(event: InputEvent): void;
  /** Whether this key is the editor's even though the application has a use for it. */
  claims(event: KeyEvent): boolean;
  getText(): string;
  setText(text: string): void;
  insertText(text: string): void;
  addToHistory(text: string): void;
  setCompletions(provider: AutocompleteProvider): void;
}
