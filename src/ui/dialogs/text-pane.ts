import { showControls } from "../../render/sanitize.ts";
import { wrap } from "../../render/text/wrap.ts";
import { GUTTER_WIDTH, INDENT } from "../widgets/rows.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import type { Size } from "./panel.tsx";

const STYLES = /\x1b\[[\d;:]*m/g;

/** Text that the user is asked to judge, such as a command. It loses its styles, and nothing else in it is hidden. */
export function plainText(text: string): string {
  return showControls(text.replace(STYLES, ""));
}

/** Rows of text that the page keys scroll when they do not all fit. */
export class TextPane {
  readonly #context: ViewContext;
  #top = 0;
  /** Zero while everything fits. */
  #pageSize = 0;

  constructor(context: ViewContext) {
    this.#context = context;
  }

  scroll(key: string): boolean {
    const action = this.#context.keys.find(key, ["tui.select.pageUp", "tui.select.pageDown"]);
    if (!action || this.#pageSize === 0) return false;
    this.#top += action === "tui.select.pageUp" ? -this.#pageSize : this.#pageSize;
    return true;
  }

  /** A paragraph above a dialog's controls: wrapped, indented, and followed by an empty row. */
  paragraph(text: string, { width, height }: Size): string[] {
    this.#pageSize = 0;
    if (text === "" || height < 1) return [];
    const rows = this.window(wrap(text, width - GUTTER_WIDTH - 1), Math.max(1, height - 1));
    return [...rows.map((row) => INDENT + row), ""].slice(0, height);
  }

  window(rows: readonly string[], height: number): string[] {
    this.#pageSize = rows.length > height ? Math.max(1, height - 1) : 0;
    if (this.#pageSize === 0) return [...rows];
    this.#top = Math.max(0, Math.min(this.#top, rows.length - this.#pageSize));
    const { theme, keys } = this.#context;
    const end = this.#top + this.#pageSize;
    const scrollKeys = `${keys.text("tui.select.pageUp")}/${keys.text("tui.select.pageDown")}`;
    const position = theme.fg(
      "warning",
      `lines ${this.#top + 1}-${end} of ${rows.length} · ${scrollKeys} for the rest`,
    );
    return [...rows.slice(this.#top, end), position].slice(0, height);
  }
}
