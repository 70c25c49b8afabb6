import { Emitter } from "../../platform/emitter.ts";
import type { ImageContent } from "../../providers/messages.ts";
import type { AutocompleteProvider } from "../../runtime/extensions/api/components.ts";
import type { View } from "../screen/view.ts";
import type { MouseEvent } from "../terminal/input-event.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import { Attachments, type Draft } from "./attachments.ts";
import type { Editor } from "./editor.ts";
import { PromptEditor, type PromptEditorOptions } from "./prompt-editor.ts";

export interface Submission extends Draft {
  /** By how it began on screen. A folded paste that happens to start with "!" or "/" is a prompt like any other. */
  kind: "prompt" | "command" | "shell";
}

/** The draft being written, whichever editor holds it. */
export class EditorSlot implements View {
  /** Undefined for Enter in an empty editor. */
  readonly submitted = new Emitter<Submission | undefined>();
  readonly #attachments = new Attachments();
  readonly #builtin: PromptEditor;
  readonly #builtinCompletions: AutocompleteProvider;
  #completions: AutocompleteProvider;
  #editor: Editor;
  #focused = true;

  constructor(context: ViewContext, options: Omit<PromptEditorOptions, "attachments" | "onSubmit">) {
    const onSubmit = (text: string): void => this.submit(text);
    this.#builtin = new PromptEditor(context, { ...options, attachments: this.#attachments, onSubmit });
    this.#editor = this.#builtin;
    this.#builtinCompletions = options.completions;
    this.#completions = options.completions;
  }

  get editor(): Editor {
    return this.#editor;
  }

  /** An extension's editor may animate. */
  get isCached(): boolean {
    return this.#editor === this.#builtin;
  }

  get draft(): Draft {
    return this.expand(this.#editor.getText());
  }

  /** Text with its markers replaced by what they stand for. */
  expand(text: string): Draft {
    return this.#attachments.expand(text);
  }

  /** Newest first, with markers for pastes and images. */
  get history(): readonly string[] {
    return this.#builtin.history.entries;
  }

  get isEmpty(): boolean {
    return this.#editor.getText() === "";
  }

  /** Puts an extension's editor in place of ours, or with undefined ours back. The draft moves over. */
  replace(editor: Editor = this.#builtin): void {
    if (editor === this.#editor) return;
    const { text } = this.draft;
    this.#editor.dispose?.();
    this.#editor = editor;
    editor.setText(text);
    editor.setCompletions(this.#completions);
    editor.setFocused?.(this.#focused);
  }

  /** Lets an extension add to the completions, or with undefined takes every addition away. */
  wrapCompletions(wrap?: (current: AutocompleteProvider) => AutocompleteProvider): void {
    this.#completions = wrap?.(this.#completions) ?? this.#builtinCompletions;
    this.#editor.setCompletions(this.#completions);
  }

  /** What an editor calls, once it has emptied itself, with the text that it held. */
  submit(text: string): void {
    this.submitted.emit(this.#finish(text));
  }

  /** Empties the editor and gives its draft, unless that is blank. */
  take(): Submission | undefined {
    const text = this.#editor.getText();
    this.#editor.setText("");
    return this.#finish(text);
  }

  /** Puts drafts back for editing, ahead of anything that is being written. */
  restore(...drafts: Draft[]): void {
    const texts = [...drafts.map((draft) => this.#attachments.restore(draft)), this.#editor.getText()];
    this.#editor.setText(texts.filter(Boolean).join("\n\n"));
  }

  /** Replaces the draft with its text as it was edited elsewhere, folded again if it is huge. */
  rewrite(text: string): void {
    this.#editor.setText(this.#attachments.restore({ text, images: this.#attachments.expand(text).images }));
  }

  attach(image: ImageContent): void {
    this.#editor.insertText(`${this.#attachments.attach(image)} `);
  }

  /** Makes an earlier prompt, with its images, one that the history offers. */
  remember(draft: Draft): void {
    this.#addToHistory(this.#attachments.restore(draft));
  }

  setFocused(focused: boolean): void {
    this.#focused = focused;
    this.#editor.setFocused?.(focused);
  }

  point(event: MouseEvent): boolean {
    return this.#editor.point?.(event) ?? false;
  }

  render(width: number, maxRows: number): readonly string[] {
    return this.#editor.render(width, maxRows);
  }

  #addToHistory(text: string): void {
    for (const editor of new Set([this.#builtin, this.#editor])) editor.addToHistory(text);
  }

  #finish(written: string): Submission | undefined {
    const text = written.trim();
    if (text === "") return undefined;
    this.#addToHistory(text);
    const draft = this.#attachments.expand(text);
    this.#attachments.prune();
    return { ...draft, kind: kindOf(written) };
  }
}

function kindOf(written: string): Submission["kind"] {
  if (written.startsWith("!")) return "shell";
  return written.trimStart().startsWith("/") ? "command" : "prompt";
}
