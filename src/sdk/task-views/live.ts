import { sanitizeLine } from "../../render/sanitize.ts";
import { truncate } from "../../render/text/width.ts";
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

export function framed(
  parts: { title: string; body: string[]; hints: string[] },
  width: number,
  theme: Theme,
): string[] {
  const rule = theme.fg("border", "─".repeat(width));
  const title = theme.bold(truncate(sanitizeLine(parts.title), width));
  return [rule, title, "", ...parts.body, "", theme.fg("dim", truncate(parts.hints.join(" · "), width)), rule];
}
