import { truncate } from "../../../render/text/width.ts";
import type { Theme } from "../../../render/theme/theme.ts";
import { caretRow } from "../../screen/caret.ts";
import type { View } from "../../screen/view.ts";
import type { InputEvent, MouseEvent } from "../../terminal/input-event.ts";

const PAGE_KEYS: Record<string, number> = { pageUp: -1, pageDown: 1 };
/** With fewer rows than this, none is spent on saying how many are out of view. */
const MIN_ROWS_FOR_HINT = 4;
/** A key that changes more rows than this did more than move a choice, and the place is kept. */
const MAX_FOLLOWED_ROWS = 4;
/** A component may ignore every key. This many Ctrl+C in a row close it all the same. */
const PRESSES_TO_FORCE = 3;

/**
 * Holds an extension's dialog. In the dock it scrolls one that is too tall, since a component is told only its width.
 * It starts at the top, and follows what each key changes: the caret, or a list's chosen row.
 */
export class DialogView implements View {
  private rows: readonly string[] = [];
  private top = 0;
  /** How many rows show; undefined while all do. */
  private height: number | undefined;
  /** A key has come, and its effect has yet to be seen. An animation alone moves nothing. */
  private awaitingEffect = false;
  private presses = 0;

  constructor(
    private readonly view: View,
    private readonly theme: Theme,
    private readonly close: () => void,
    private readonly options: { fullscreen?: boolean; overlay?: boolean },
  ) {}

  get fullscreen(): boolean | undefined {
    return this.options.fullscreen;
  }

  render(width: number, maxRows: number): readonly string[] {
    const before = this.rows;
    const rows = this.view.render(width, maxRows);
    this.rows = rows;
    if (rows.length <= maxRows || this.options.overlay) {
      this.height = undefined;
      return rows;
    }
    const hasHint = maxRows >= MIN_ROWS_FOR_HINT;
    const height = hasHint ? maxRows - 1 : maxRows;
    if (height !== this.height) this.reveal(caretRow(rows), height);
    if (this.awaitingEffect) this.followChange(before, height);
    this.height = height;
    this.top = Math.max(0, Math.min(this.top, rows.length - height));
    const shown = rows.slice(this.top, this.top + height);
    return hasHint ? [...shown, truncate(this.hint(rows.length - this.top - height), width)] : shown;
  }

  handleInput(event: InputEvent): void {
    const key = event.type === "key" ? event.key : "";
    const distance = (PAGE_KEYS[key] ?? 0) * (this.height ?? 0);
    this.presses = key === "ctrl+c" ? this.presses + 1 : 0;
    this.awaitingEffect = distance === 0 && event.type !== "mouse";
    if (this.presses >= PRESSES_TO_FORCE) this.close();
    else if (distance !== 0) this.top += distance;
    else this.view.handleInput?.(event);
  }

  point(event: MouseEvent): boolean {
    return this.view.point?.({ ...event, y: event.y + (this.height ? this.top : 0) }) ?? false;
  }

  setFocused(focused: boolean): void {
    this.view.setFocused?.(focused);
  }

  dispose(): void {
    this.view.dispose?.();
  }

  private followChange(before: readonly string[], height: number): void {
    const rows = this.rows;
    const changed = [...rows.keys()].filter((y) => rows[y] !== before[y]);
    if (changed.length === 0) return;
    this.awaitingEffect = false;
    const caret = caretRow(rows);
    // The row that was chosen before is in view, so the one to show is one that is not.
    const outside = changed.filter((y) => y < this.top || y >= this.top + height);
    if (caret >= 0) this.reveal(caret, height);
    else if (changed.length <= MAX_FOLLOWED_ROWS) this.reveal(outside[0] ?? -1, height);
  }

  private reveal(row: number, height: number): void {
    if (row >= 0) this.top = Math.min(row, Math.max(this.top, row - height + 1));
  }

  private hint(below: number): string {
    const parts = [this.top > 0 && `↑ ${this.top} above`, below > 0 && `↓ ${below} below`, "pgup pgdn scroll"];
    return this.theme.fg("dim", `   ${parts.filter(Boolean).join(" · ")}`);
  }
}
