import type { ThinkingLevel } from "../../providers/model.ts";
import type { AutocompleteProvider } from "../../runtime/extensions/api/components.ts";
import type { ActionId } from "../keys/actions.ts";
import { type InputEvent, isClick, type KeyEvent, type MouseEvent } from "../terminal/input-event.ts";
import { GUTTER_WIDTH, gutter, INDENT, rule } from "../widgets/rows.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import type { Attachments } from "./attachments.ts";
import { CompletionMenu } from "./completion/completion-menu.ts";
import type { Editor } from "./editor.ts";
import { History } from "./history.ts";
import { TextField } from "./text/text-field.ts";

const RULE_ROWS = 2;
const SHELL_CAPTIONS: Record<string, string> = { "!": "shell", "!!": "shell · kept from the model" };

export interface PromptEditorOptions {
  attachments: Attachments;
  completions: AutocompleteProvider;
  thinkingLevel(): ThinkingLevel;
  /** The editor is empty again by then. */
  onSubmit(text: string): void;
  onError(error: unknown): void;
}

/** The prompt editor: a text field between two rules, with history and a completion menu. */
export class PromptEditor implements Editor {
  private readonly field: TextField;
  private readonly menu: CompletionMenu;
  readonly history = new History();
  /** Where the text was last drawn. */
  private textRows = { top: 0, height: 0 };

  constructor(
    private readonly context: ViewContext,
    private readonly options: PromptEditorOptions,
  ) {
    this.field = new TextField(context, { multiline: true, findAtoms: (text) => options.attachments.spansIn(text) });
    this.menu = new CompletionMenu(context, this.field.buffer, options.completions, options.onError);
  }

  getText(): string {
    return this.field.text;
  }

  setText(text: string): void {
    this.menu.close();
    this.field.buffer.setText(text);
  }

  insertText(text: string): void {
    this.menu.close();
    this.field.buffer.insert(text);
  }

  addToHistory(text: string): void {
    this.history.add(text);
  }

  setCompletions(provider: AutocompleteProvider): void {
    this.menu.provider = provider;
  }

  setFocused(focused: boolean): void {
    this.field.focused = focused;
  }

  claims({ key }: KeyEvent): boolean {
    const { keys } = this.context;
    const closesMenu = this.menu.isOpen && keys.matches(key, "tui.select.cancel") && !keys.matches(key, "app.clear");
    return closesMenu || this.field.isJumping || (this.field.text !== "" && keys.matches(key, "app.exit"));
  }

  handleInput(event: InputEvent): void {
    if (event.type === "paste") this.insertText(this.options.attachments.fold(event.text));
    else if (event.type === "key" && (this.field.isJumping || !this.handleOwnKey(event.key))) this.edit(event);
  }

  point(event: MouseEvent): boolean {
    if (!isClick(event)) return false;
    const row = event.y - this.textRows.top;
    if (row < 0 || row >= this.textRows.height) return this.menu.acceptRow(event.y);
    this.menu.close();
    this.field.placeCaret(row, event.x - GUTTER_WIDTH - this.context.settings().editorPaddingX);
    return true;
  }

  render(width: number, maxRows: number): string[] {
    const { theme, settings } = this.context;
    const { editorMaxHeight, editorPaddingX } = settings();
    const hasRules = maxRows > RULE_ROWS;
    const height = Math.min(editorMaxHeight, hasRules ? maxRows - RULE_ROWS : maxRows);
    const { rows, hiddenAbove, hiddenBelow } = this.field.render(width - GUTTER_WIDTH - 2 * editorPaddingX, height);
    const caption = SHELL_CAPTIONS[/^!!?/.exec(this.field.text)?.[0] ?? ""] ?? "";
    const paint = caption ? theme.getBashModeBorderColor() : theme.getThinkingBorderColor(this.options.thinkingLevel());
    const prompt = gutter(caption ? paint("❯") : theme.fg("accent", "❯"));
    const padding = " ".repeat(editorPaddingX);
    const body = rows.map((row, index) => padding + (index + hiddenAbove === 0 ? prompt : INDENT) + row);
    const menu = this.menu.render(width, maxRows - RULE_ROWS - body.length);
    this.textRows = { top: hasRules ? menu.length + 1 : 0, height: body.length };
    if (!hasRules) return body;
    const more = (arrow: string, count: number): string => (count > 0 ? theme.fg("dim", `${arrow} ${count} more`) : "");
    return [
      ...menu,
      rule(width, paint, paint(caption), more("↑", hiddenAbove)),
      ...body,
      rule(width, paint, "", more("↓", hiddenBelow)),
    ];
  }

  private handleOwnKey(key: string): boolean {
    const { keys } = this.context;
    const is = (id: ActionId): boolean => keys.matches(key, id);
    const submits = keys.find(key, ["tui.input.submit", "tui.input.newLine"]) === "tui.input.submit";
    if (this.menu.navigate(key)) return true;
    if (this.menu.isOpen && is("tui.select.cancel")) this.menu.close();
    else if (is("tui.input.tab")) this.menu.complete().catch(this.options.onError);
    else if (submits) this.enter();
    else if (is("tui.editor.historyPrevious")) return this.recall("older");
    else if (is("tui.editor.historyNext")) return this.recall("newer");
    else if (is("tui.editor.cursorUp")) return this.field.isOnFirstRow && this.recall("older");
    else if (is("tui.editor.cursorDown")) return this.field.isOnLastRow && this.recall("newer");
    else return false;
    return true;
  }

  private edit(event: KeyEvent): void {
    const { text, cursor } = this.field.buffer;
    this.field.handleInput(event);
    if (this.field.text !== text) this.menu.update();
    else if (this.field.buffer.cursor !== cursor) this.menu.close();
  }

  private enter(): void {
    const { buffer } = this.field;
    // For terminals that send Shift+Enter as plain Enter. A path such as C:\dir\ has no space before its backslash.
    if (/(?:^|\s)\\$/.test(buffer.text.slice(Math.max(0, buffer.cursor - 2), buffer.cursor))) {
      buffer.deleteTo(buffer.cursor - 1);
      this.insertText("\n");
    } else if (this.menu.confirm()) {
      const { text } = buffer;
      this.menu.close();
      buffer.reset();
      this.options.onSubmit(text);
    }
  }

  private recall(direction: "older" | "newer"): boolean {
    const text = this.history[direction](this.field.text);
    if (text === undefined) return false;
    this.setText(text);
    // The caret goes to the row from which the same key browses on.
    if (direction === "older" && !this.field.isOnFirstRow) this.field.buffer.moveTo(0);
    return true;
  }
}
