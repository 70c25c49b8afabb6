import type { ReactNode } from "react";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { type InkView, mountInk } from "../screen/ink-view.ts";
import type { View } from "../screen/view.ts";
import type { InputEvent, KeyEvent, MouseEvent, PasteEvent } from "../terminal/input-event.ts";
import { isClick, type PointableList, type PointableView } from "../widgets/pointable.ts";
import type { Hint } from "../widgets/rows.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import { Panel, type Size, TITLE_ROWS } from "./panel.tsx";

export interface DialogHost extends ViewContext {
  readonly present: (view: View) => () => void;
}

export interface DialogContext<Result> extends DialogHost {
  done(result: Result | undefined): void;
  fail(error: unknown): void;
  /** For a change that no key caused. */
  redraw(): void;
}

export type DialogInput = KeyEvent | PasteEvent;

/**
 * A dialog keeps its state in fields, and React only draws it. Keys that arrive in one read thus each see the effect
 * of the last, and cost one layout between them.
 */
export interface Dialog {
  readonly title: string;
  /** At the right of the title. */
  readonly aside?: string;
  /** The hint for the cancel key is added. */
  readonly hints: readonly Hint[];
  /** What the mouse selects and scrolls in. */
  readonly list?: PointableList;
  body(size: Size): ReactNode;
  /** The cancel key never comes here. */
  handleInput(event: DialogInput): void;
  dispose?(): void;
}

const COUNTDOWN_TICK_MS = 1_000;
const DOUBLE_CLICK_MS = 400;

/** Shows a dialog in the editor's place. It resolves undefined if it is cancelled, aborted or timed out. */
export function openDialog<Result>(
  host: DialogHost,
  create: (context: DialogContext<Result>) => Dialog,
  { signal, timeout }: DialogOptions = {},
): Promise<Result | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);
  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  const done = (result: Result | undefined): void => {
    close();
    resolve(result);
  };
  const cancel = (): void => done(undefined);
  const redraw = (): void => view.invalidate();
  const dialog = create({ ...host, done, fail: reject, redraw });
  const view = new DialogView(host, dialog, { cancel, fail: reject, timeout });
  const close = host.present(view);
  signal?.addEventListener("abort", cancel);
  return promise.finally(() => {
    signal?.removeEventListener("abort", cancel);
    close();
  });
}

interface Ending {
  cancel(): void;
  fail(error: unknown): void;
  timeout: number | undefined;
}

class DialogView implements PointableView {
  readonly #host: DialogHost;
  readonly #dialog: Dialog;
  readonly #ending: Ending;
  readonly #ink: InkView;
  readonly #deadline: number | undefined;
  readonly #timers: Timer[] = [];
  /** The size and theme of the last layout; empty once the dialog has changed. */
  #drawnFor = "";
  #lastClick: { y: number; at: number } | undefined;

  constructor(host: DialogHost, dialog: Dialog, ending: Ending) {
    this.#host = host;
    this.#dialog = dialog;
    this.#ending = ending;
    this.#ink = mountInk(null, host.requestRender, ending.fail);
    if (!ending.timeout) return;
    this.#deadline = Date.now() + ending.timeout;
    this.#timers = [setTimeout(ending.cancel, ending.timeout), setInterval(() => this.invalidate(), COUNTDOWN_TICK_MS)];
  }

  invalidate(): void {
    this.#drawnFor = "";
    this.#host.requestRender();
  }

  render(width: number, height: number): readonly string[] {
    const { theme, keys } = this.#host;
    const wanted = `${width} ${height} ${theme.revision}`;
    if (this.#drawnFor !== wanted) {
      this.#drawnFor = wanted;
      const seconds = this.#deadline && Math.max(0, Math.round((this.#deadline - Date.now()) / 1000));
      const cancel: Hint = [keys.text("tui.select.cancel"), seconds === undefined ? "close" : `close (${seconds}s)`];
      const hints = [...this.#dialog.hints, cancel];
      this.#ink.update(<Panel theme={theme} size={{ width, height }} content={this.#dialog} hints={hints} />);
    }
    return this.#ink.render(width, height);
  }

  handleInput(event: InputEvent): void {
    if (event.type === "mouse") return;
    if (event.type === "key" && this.#host.keys.matches(event.key, "tui.select.cancel")) this.#ending.cancel();
    else this.#dialog.handleInput(event);
    this.#drawnFor = "";
  }

  point(event: MouseEvent): boolean {
    const { list } = this.#dialog;
    if (!list) return false;
    if (event.action === "wheelUp") list.step(-1);
    else if (event.action === "wheelDown") list.step(1);
    else if (isClick(event) && list.selectRow(event.y - TITLE_ROWS)) this.#confirmIfRepeated(event.y);
    else return false;
    this.#drawnFor = "";
    return true;
  }

  dispose(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#ink.dispose();
    this.#dialog.dispose?.();
  }

  /** One click only selects, since it may have been meant to bring the window forward. */
  #confirmIfRepeated(y: number): void {
    const at = performance.now();
    const repeated = this.#lastClick?.y === y && at - this.#lastClick.at < DOUBLE_CLICK_MS;
    this.#lastClick = repeated ? undefined : { y, at };
    const [key] = this.#host.keys.keysOf("tui.select.confirm");
    if (repeated && key) this.#dialog.handleInput({ type: "key", key, raw: "" });
  }
}
