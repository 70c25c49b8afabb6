import type { AutocompleteItem, AutocompleteProvider } from "../../../runtime/extensions/api/components.ts";
import { labelColumn, menuRow } from "../../widgets/rows.ts";
import { SelectList } from "../../widgets/select-list.ts";
import type { ViewContext } from "../../widgets/view-context.ts";
import type { TextBuffer } from "../text/text-buffer.ts";

interface Menu {
  list: SelectList<AutocompleteItem>;
  prefix: string;
  /** The text and cursor that the items were found for. */
  text: string;
  cursor: number;
  /** Opened by Tab, where otherwise it opened by itself. */
  forced: boolean;
}

/** The suggestions for the word at the caret. */
export class CompletionMenu {
  provider: AutocompleteProvider;
  readonly #context: ViewContext;
  readonly #buffer: TextBuffer;
  readonly #onError: (error: unknown) => void;
  #menu: Menu | undefined;
  #search: AbortController | undefined;

  constructor(
    context: ViewContext,
    buffer: TextBuffer,
    provider: AutocompleteProvider,
    onError: (error: unknown) => void,
  ) {
    this.#context = context;
    this.#buffer = buffer;
    this.provider = provider;
    this.#onError = onError;
  }

  get isOpen(): boolean {
    return this.#menu !== undefined;
  }

  close(): void {
    this.#search?.abort();
    this.#menu = undefined;
  }

  navigate(key: string): boolean {
    return this.#menu?.list.navigate(key, this.#context.keys) ?? false;
  }

  /** Takes the suggestion that was drawn on a row. */
  acceptRow(row: number): boolean {
    const menu = this.#currentMenu();
    if (!menu?.list.selectRow(row)) return false;
    this.#accept(menu);
    return true;
  }

  /** Follows a change to the text. */
  update(): void {
    const before = this.#buffer.text.slice(0, this.#buffer.cursor);
    const word = before.slice(Math.max(before.lastIndexOf(" "), before.lastIndexOf("\n")) + 1);
    const triggers = ["@", ...(this.provider.triggerCharacters ?? [])];
    const triggered = before.startsWith("/") || triggers.some((trigger) => word.includes(trigger));
    if (triggered || (this.#menu && word !== "")) void this.#suggest(this.#menu?.forced === true && word !== "");
    else this.close();
  }

  /** Tab: takes the selected suggestion or the only one, and otherwise opens the menu. */
  async complete(): Promise<void> {
    const wasOpen = this.isOpen;
    if (!this.#currentMenu()) await this.#suggest(this.#menu?.forced ?? true);
    const menu = this.#currentMenu();
    if (menu && (wasOpen || menu.list.items.length === 1)) this.#accept(menu);
  }

  /** Enter: takes the selected suggestion where the user can be meaning to. True if the text is then to be sent. */
  confirm(): boolean {
    const menu = this.#currentMenu();
    if (!menu || menu.list.selected?.value === menu.prefix) return true;
    const namesCommand = /^\/[^\s/]*$/.test(menu.text);
    // An argument is free text, which its suggestions replace only once the user has moved among them.
    const isArgument = menu.text.startsWith("/") && !namesCommand && !menu.prefix.startsWith("@") && !menu.forced;
    if (isArgument && menu.list.index === 0) return true;
    this.#accept(menu);
    return namesCommand && !menu.forced;
  }

  render(width: number, maxRows: number): string[] {
    if (!this.#menu || maxRows < 1) return [];
    const { list } = this.#menu;
    const visible = list.visible(Math.min(maxRows, this.#context.settings().autocompleteMaxVisible));
    const column = labelColumn(
      visible.map(({ item }) => ({ label: item.label, detail: item.description })),
      width,
    );
    return visible.map(({ item, selected }) => {
      const row = { label: item.label, detail: item.description, aside: selected ? list.position : "" };
      return menuRow(this.#context.theme, row, selected, column, width);
    });
  }

  /** The menu stays on screen while the next search runs, but is then no guide to what the user has typed. */
  #currentMenu(): Menu | undefined {
    const { text, cursor } = this.#buffer;
    return this.#menu?.text === text && this.#menu.cursor === cursor ? this.#menu : undefined;
  }

  async #suggest(forced: boolean): Promise<void> {
    this.#search?.abort();
    this.#search = new AbortController();
    const { signal } = this.#search;
    const { text, cursor } = this.#buffer;
    try {
      const found = await this.provider.getSuggestions(...positionOf(text, cursor), { signal, force: forced });
      if (signal.aborted) return;
      this.#menu = found?.items.length
        ? { list: new SelectList(found.items), prefix: found.prefix, text, cursor, forced }
        : undefined;
    } catch (error) {
      if (signal.aborted) return;
      this.close();
      this.#onError(error);
    }
    this.#context.requestRender();
  }

  #accept({ list, prefix, text, cursor, forced }: Menu): void {
    this.close();
    if (!list.selected) return;
    const { lines, cursorLine, cursorCol } = this.provider.applyCompletion(
      ...positionOf(text, cursor),
      list.selected,
      prefix,
    );
    const linesBefore = lines.slice(0, cursorLine).reduce((length, line) => length + line.length + 1, 0);
    this.#buffer.setText(lines.join("\n"), linesBefore + cursorCol);
    if (list.selected.value.endsWith("/")) void this.#suggest(forced);
    else if (/^\/\S+ $/.test(this.#buffer.text)) void this.#suggest(false);
    this.#context.requestRender();
  }
}

function positionOf(text: string, cursor: number): [lines: string[], line: number, column: number] {
  const before = text.slice(0, cursor).split("\n");
  return [text.split("\n"), before.length - 1, before.at(-1)?.length ?? 0];
}
