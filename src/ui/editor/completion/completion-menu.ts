import type { AutocompleteItem, AutocompleteProvider } from "../../../runtime/extensions/api/components.ts";
import { idsOf } from "../../keys/actions.ts";
import { windowStart } from "../../widgets/list-window.ts";
import { GUTTER_WIDTH, labelColumn, menuRow, pointer } from "../../widgets/rows.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import type { TextBuffer } from "../text/text-buffer.ts";

const MOVES = { "tui.select.up": -1, "tui.select.down": 1, "tui.select.pageUp": -1, "tui.select.pageDown": 1 };

interface Menu {
  items: AutocompleteItem[];
  index: number;
  /** The items that were last in sight. */
  top: number;
  height: number;
  prefix: string;
  /** The text and cursor that the items were found for. */
  text: string;
  cursor: number;
  /** Opened by Tab, where otherwise it opened by itself. */
  forced: boolean;
}

/** The suggestions for the word at the caret. */
export class CompletionMenu {
  private menu: Menu | undefined;
  private search: AbortController | undefined;

  constructor(
    private readonly context: ViewContext,
    private readonly buffer: TextBuffer,
    public provider: AutocompleteProvider,
    private readonly onError: (error: unknown) => void,
  ) {}

  get isOpen(): boolean {
    return this.menu !== undefined;
  }

  close(): void {
    this.search?.abort();
    this.menu = undefined;
  }

  navigate(key: string): boolean {
    const menu = this.menu;
    const action = this.context.keys.find(key, idsOf(MOVES));
    if (!menu || !action) return false;
    const { length } = menu.items;
    const paged = Math.max(0, Math.min(menu.index + MOVES[action] * menu.height, length - 1));
    menu.index = action.includes("page") ? paged : (menu.index + MOVES[action] + length) % length;
    return true;
  }

  /** Takes the suggestion that was drawn on a row. */
  acceptRow(row: number): boolean {
    const menu = this.currentMenu();
    if (!menu || row < 0 || row >= menu.height) return false;
    this.accept({ ...menu, index: menu.top + row });
    return true;
  }

  /** Follows a change to the text. */
  update(): void {
    const before = this.buffer.text.slice(0, this.buffer.cursor);
    const word = before.slice(Math.max(before.lastIndexOf(" "), before.lastIndexOf("\n")) + 1);
    const triggers = ["@", ...(this.provider.triggerCharacters ?? [])];
    const triggered = before.startsWith("/") || triggers.some((trigger) => word.includes(trigger));
    if (triggered || (this.menu && word !== "")) void this.suggest(this.menu?.forced === true && word !== "");
    else this.close();
  }

  /** Tab: takes the selected suggestion or the only one, and otherwise opens the menu. */
  async complete(): Promise<void> {
    const wasOpen = this.isOpen;
    if (!this.currentMenu()) await this.suggest(this.menu?.forced ?? true);
    const menu = this.currentMenu();
    if (menu && (wasOpen || menu.items.length === 1)) this.accept(menu);
  }

  /** Enter: takes the selected suggestion where the user can be meaning to. True if the text is then to be sent. */
  confirm(): boolean {
    const menu = this.currentMenu();
    if (!menu || menu.items[menu.index]?.value === menu.prefix) return true;
    const namesCommand = /^\/[^\s/]*$/.test(menu.text);
    // An argument is free text, which its suggestions replace only once the user has moved among them.
    const isArgument = menu.text.startsWith("/") && !namesCommand && !menu.prefix.startsWith("@") && !menu.forced;
    if (isArgument && menu.index === 0) return true;
    this.accept(menu);
    return namesCommand && !menu.forced;
  }

  render(width: number, maxRows: number): string[] {
    const menu = this.menu;
    if (!menu || maxRows < 1) return [];
    const { theme, settings } = this.context;
    const { items, index } = menu;
    menu.height = Math.min(maxRows, settings().autocompleteMaxVisible, items.length);
    menu.top = windowStart(menu.top, index, menu.height, items.length);
    const position = items.length > menu.height ? `${index + 1}/${items.length}` : "";
    const rows = items.slice(menu.top, menu.top + menu.height).map(({ label, description }, y) => {
      const selected = menu.top + y === index;
      return { label, detail: description, aside: selected ? position : "", selected };
    });
    const column = labelColumn(rows, width);
    return rows.map(
      (row) => pointer(theme, row.selected) + menuRow(theme, row, row.selected, column, width - GUTTER_WIDTH - 1),
    );
  }

  /** The menu stays on screen while the next search runs, but is then no guide to what the user has typed. */
  private currentMenu(): Menu | undefined {
    const { text, cursor } = this.buffer;
    return this.menu?.text === text && this.menu.cursor === cursor ? this.menu : undefined;
  }

  private async suggest(forced: boolean): Promise<void> {
    this.search?.abort();
    this.search = new AbortController();
    const { signal } = this.search;
    const { text, cursor } = this.buffer;
    try {
      const found = await this.provider.getSuggestions(...positionOf(text, cursor), { signal, force: forced });
      if (signal.aborted) return;
      this.menu = found?.items.length ? { ...found, index: 0, top: 0, height: 1, text, cursor, forced } : undefined;
    } catch (error) {
      if (signal.aborted) return;
      this.close();
      this.onError(error);
    }
    this.context.requestRender();
  }

  private accept({ items, index, prefix, text, cursor, forced }: Menu): void {
    this.close();
    const selected = items[index];
    if (!selected) return;
    const { lines, cursorLine, cursorCol } = this.provider.applyCompletion(
      ...positionOf(text, cursor),
      selected,
      prefix,
    );
    const linesBefore = lines.slice(0, cursorLine).reduce((length, line) => length + line.length + 1, 0);
    this.buffer.setText(lines.join("\n"), linesBefore + cursorCol);
    if (selected.value.endsWith("/")) void this.suggest(forced);
    else if (/^\/\S+ $/.test(this.buffer.text)) void this.suggest(false);
    this.context.requestRender();
  }
}

function positionOf(text: string, cursor: number): [lines: string[], line: number, column: number] {
  const before = text.slice(0, cursor).split("\n");
  return [text.split("\n"), before.length - 1, before.at(-1)?.length ?? 0];
}
