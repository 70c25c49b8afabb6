import { sanitizeStyledRow } from "../../../render/sanitize.ts";
import { truncate } from "../../../render/text/width.ts";
import type { Component } from "../../../runtime/extensions/api/components.ts";
import { markCaret, type View } from "../../screen/view.ts";
import type { InputEvent } from "../../terminal/input-event.ts";
import { announceKittyKeyboard } from "../globals.ts";
import type { MountContext } from "./mount-context.ts";

// pi-tui marks the caret's place, and encloses the cell that it would invert.
const CARET = /\x1b_pi:c\x07(?:\x1b_pi:fc\x07(.*?)\x1b_pi:\/fc\x07|\x1b\[7m(.*?)\x1b\[(?:0|27)m|(\P{Cc}\p{M}*))?/u;
const INVERTED_CELL = /\x1b_pi:fc\x07(.*?)\x1b_pi:\/fc\x07/g;

/** Hosts a `render(width)` object. Whatever it throws or draws, the screen stays whole. */
export class ComponentView implements View {
  private themeRevision: number;
  /** Each row of the last frame, as it was given and as it was made safe. */
  private drawn = { width: 0, given: [] as string[], safe: [] as string[] };
  private stopReleases: (() => void) | undefined;
  private reported = false;
  private disposed = false;

  constructor(
    readonly component: Component,
    private readonly context: MountContext,
  ) {
    this.themeRevision = context.theme.revision;
  }

  render(width: number): readonly string[] {
    const { revision } = this.context.theme;
    const given = this.attempt(() => {
      if (revision !== this.themeRevision) this.component.invalidate?.();
      return this.component.render(width).map(String);
    });
    this.themeRevision = revision;
    const last = this.drawn;
    const safe = (given ?? []).map(
      (row, y) => (width === last.width && row === last.given[y] && last.safe[y]) || adapt(row, width),
    );
    this.drawn = { width, given: given ?? [], safe };
    return safe;
  }

  handleInput(event: InputEvent): void {
    if (event.type !== "mouse") this.send(event.raw);
  }

  setFocused(focused: boolean): void {
    this.attempt(() => "focused" in this.component && Object.assign(this.component, { focused }));
    this.stopReleases?.();
    const wanted = focused && this.component.wantsKeyRelease && !this.disposed;
    this.stopReleases = wanted ? this.context.terminal.onKeyRelease((raw) => this.send(raw)) : undefined;
  }

  dispose(): void {
    if (this.disposed) return;
    this.disposed = true;
    this.setFocused(false);
    this.attempt(() => this.component.dispose?.());
  }

  /** Runs the extension's code. Only its first failure is reported, since the next frame would repeat it. */
  attempt<Result>(call: () => Result): Result | undefined {
    try {
      return call();
    } catch (error) {
      if (!this.reported) this.context.failed(error);
      this.reported = true;
      return undefined;
    }
  }

  private send(raw: string): void {
    announceKittyKeyboard(this.context.terminal.kittyKeyboard);
    this.attempt(() => {
      const outcome = this.component.handleInput?.(raw);
      if (outcome instanceof Promise) outcome.catch(this.context.failed);
    });
    this.context.changed();
  }
}

function adapt(row: string, width: number): string {
  const marked = row
    .replace(CARET, (_all, fake?: string, inverted?: string, bare?: string) =>
      markCaret(fake ?? inverted ?? bare ?? " "),
    )
    .replace(INVERTED_CELL, "\x1b[7m$1\x1b[27m");
  return truncate(sanitizeStyledRow(marked), width, "");
}
