import type { AutocompleteProvider } from "../../runtime/extensions/api/components.ts";
import type { InputEvent, KeyEvent } from "../terminal/input-event.ts";
import type { PointableView } from "../widgets/pointable.ts";

/** Where prompts are written: our own editor, or an extension's. */
export interface Editor extends PointableView {
  handleInput(event: InputEvent): void;
  /** Whether this key is the editor's even though the application has a use for it. */
  claims(event: KeyEvent): boolean;
  getText(): string;
  setText(text: string): void;
  insertText(text: string): void;
  addToHistory(text: string): void;
  setCompletions(provider: AutocompleteProvider): void;
}
