import type { ReactNode } from "react";
import { messageOf } from "../../platform/errors.ts";
import { sanitize, sanitizeLine } from "../../render/sanitize.ts";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { TextField } from "../editor/text/text-field.ts";
import { GUTTER_WIDTH, gutter, type Hint, INDENT } from "../widgets/rows.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "./dialog.tsx";
import { Rows, type Size } from "./panel.tsx";
import { TextPane } from "./text-pane.ts";

const SINGLE_LINE_ROWS = 3;

export interface TextPrompt {
  title: string;
  /** Above the field. It is shown as it is, so sanitise what is not ours. */
  text?: string;
  placeholder?: string;
  initial?: string;
  /** Makes it a multi-line editor, whose text can also be handed to an external one. */
  editExternally?(text: string): Promise<string | undefined>;
}

export function askText(host: DialogHost, prompt: TextPrompt, options?: DialogOptions): Promise<string | undefined> {
  return openDialog<string>(host, (context) => new TextPromptDialog(context, prompt), options);
}

/** A field's rows, behind a prompt sign. */
export function fieldRows({ theme }: ViewContext, field: TextField, { width, height }: Size): string[] {
  const { rows, hiddenAbove } = field.render(width - GUTTER_WIDTH - 1, height);
  return rows.map((row, index) => (index + hiddenAbove === 0 ? gutter(theme.fg("accent", "❯")) : INDENT) + row);
}

class TextPromptDialog implements Dialog {
  readonly title: string;
  readonly hints: Hint[];
  readonly #context: DialogContext<string>;
  readonly #prompt: TextPrompt;
  readonly #field: TextField;
  readonly #pane: TextPane;
  #problem = "";

  constructor(context: DialogContext<string>, prompt: TextPrompt) {
    const { keys } = context;
    const multiline = prompt.editExternally !== undefined;
    const editorHints: Hint[] = [
      [keys.text("tui.input.newLine"), "new line"],
      [keys.text("app.editor.external"), "external editor"],
    ];
    this.title = prompt.title;
    this.hints = [[keys.text("tui.select.confirm"), "accept"], ...(multiline ? editorHints : [])];
    this.#context = context;
    this.#prompt = prompt;
    this.#pane = new TextPane(context);
    this.#field = new TextField(context, { multiline, placeholder: sanitizeLine(prompt.placeholder ?? "") });
    this.#field.buffer.setText(prompt.initial ?? "");
  }

  handleInput(event: DialogInput): void {
    const { keys, done } = this.#context;
    const key = event.type === "key" ? event.key : "";
    if (keys.matches(key, "tui.select.confirm")) done(this.#field.text);
    else if (keys.matches(key, "app.editor.external")) void this.#editExternally();
    else if (!this.#pane.scroll(key)) this.#field.handleInput(event);
  }

  body({ width, height }: Size): ReactNode {
    const { text = "", editExternally } = this.#prompt;
    const above = this.#pane.paragraph(this.#problem || text, { width, height: Math.floor(height / 2) });
    const most = editExternally ? this.#context.settings().editorMaxHeight : SINGLE_LINE_ROWS;
    const field = fieldRows(this.#context, this.#field, { width, height: Math.min(most, height - above.length) });
    return <Rows rows={[...above, ...field]} />;
  }

  async #editExternally(): Promise<void> {
    try {
      const edited = await this.#prompt.editExternally?.(this.#field.text);
      if (edited !== undefined) this.#field.buffer.setText(edited);
    } catch (error) {
      this.#problem = this.#context.theme.fg("error", sanitize(messageOf(error)));
    }
    this.#context.redraw();
  }
}
