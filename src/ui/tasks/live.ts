import { sanitizeLine } from "../../render/sanitize.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { Component, Keybindings, Tui } from "../../runtime/extensions/api/components.ts";
import { formatKey } from "../keys/keybindings.ts";
import { GUTTER_WIDTH, type Hint, hintRows, INDENT, rule } from "../widgets/rows.ts";

export const REFRESH_MS = 250;
/** The rows that a dialog leaves to the rest of the screen, with its own frame. */
const RESERVED_ROWS = 12;
const MIN_BODY_ROWS = 3;

interface Framed {
  title: string;
  body: readonly string[];
  hints: readonly Hint[];
}

/** A component that shows state which changes by itself. */
export function live(tui: Tui, component: Component): Component {
  const timer = setInterval(() => tui.requestRender(), REFRESH_MS).unref();
  return { ...component, dispose: () => clearInterval(timer) };
}

export function bodyHeight(tui: Tui): number {
  return Math.max(MIN_BODY_ROWS, tui.terminal.rows - RESERVED_ROWS);
}

/** The first key of a list action such as `confirm`, as a hint spells it. */
export function keyFor(keys: Keybindings, action: string): string {
  return formatKey(keys.getKeys(`tui.select.${action}`)[0] ?? "");
}

/** The frame that the built-in dialogs have, drawn without Ink. */
export function framed({ title, body, hints }: Framed, width: number, theme: Theme): string[] {
  const line = (text: string): string => theme.fg("borderAccent", text);
  const help = hintRows(theme, hints, width - GUTTER_WIDTH - 1).map((row) => INDENT + row);
  return [rule(width, line, theme.bold(sanitizeLine(title))), ...body, "", ...help, rule(width, line)];
}
