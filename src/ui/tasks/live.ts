import { sanitizeLine } from "../../render/sanitize.ts";
import { textWidth, truncate } from "../../render/text/width.ts";
import { wrap } from "../../render/text/wrap.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { Component, Tui } from "../../runtime/extensions/api/components.ts";

export const REFRESH_MS = 250;
/** The rows that a dialog leaves to the rest of the screen, with its own frame. */
const RESERVED_ROWS = 12;
const MIN_BODY_ROWS = 3;

/** A component that shows state which changes by itself. */
export function live(tui: Tui, component: Component): Component {
  const timer = setInterval(() => tui.requestRender(), REFRESH_MS).unref();
  return { ...component, dispose: () => clearInterval(timer) };
}

export function bodyHeight(tui: Tui): number {
  return Math.max(MIN_BODY_ROWS, tui.terminal.rows - RESERVED_ROWS);
}

/** Draws rows between the margins that the rest of the dock keeps. */
export function withMargins(width: number, draw: (room: number) => string[]): string[] {
  return draw(Math.max(1, width - 2)).map((row) => ` ${row}`);
}

export function framed(
  { title, hints, body }: { title: string; hints: string[]; body(room: number): string[] },
  width: number,
  theme: Theme,
): string[] {
  const rule = (length: number): string => theme.fg("border", "─".repeat(Math.max(0, length)));
  return withMargins(width, (room) => {
    const heading = truncate(` ${sanitizeLine(title)} `, room - 1);
    const top = `${rule(1)}${theme.bold(heading)}${rule(room - 1 - textWidth(heading))}`;
    return [
      top,
      ...body(room),
      "",
      ...wrap(hints.join(" · "), room - 2).map((row) => theme.fg("dim", `  ${row}`)),
      rule(room),
    ];
  });
}
