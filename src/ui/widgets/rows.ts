// The few shapes that the dock and its dialogs are drawn from.

import { sanitizeLine } from "../../render/sanitize.ts";
import { padEnd, spread, textWidth, truncate } from "../../render/text/width.ts";
import type { Paint, Theme } from "../../render/theme/theme.ts";

/** A row starts with a margin, a glyph and a space. */
export const GUTTER_WIDTH = 3;
export const INDENT = " ".repeat(GUTTER_WIDTH);
const ASIDE_EDGE = 100;
/** In less, only a letter and an ellipsis would be left of a detail. */
const LEAST_DETAIL_ROOM = 10;

export function gutter(glyph: string): string {
  return ` ${glyph} `;
}

/** A line across the screen, with a caption near each end. */
export function rule(width: number, paint: Paint, left = "", right = ""): string {
  const end = right && textWidth(right) < width / 2 ? ` ${right} ${paint("─")}` : "";
  const room = Math.max(0, width - 2 - textWidth(end));
  const start = left && room > 4 ? `${paint("─")} ${truncate(left, room - 4)} ` : "";
  return ` ${start}${paint("─".repeat(Math.max(0, room - textWidth(start))))}${end}`;
}

/** The parts that are not empty, with a dot between them. */
export function dotted(theme: Theme, parts: readonly (string | undefined | false)[]): string {
  return parts.filter(Boolean).join(theme.fg("dim", " · "));
}

export type Hint = readonly [key: string, label: string];

/** Key hints on as few rows as hold them. One whose action has no key is left out. */
export function hintRows(theme: Theme, hints: readonly Hint[], width: number): string[] {
  const bound = hints.flatMap(([key, label]) => (key ? `${theme.fg("muted", key)} ${theme.fg("dim", label)}` : []));
  return pack(bound, " · ", width).map((row) => dotted(theme, row));
}

/** Fills rows with whole items. */
export function pack(items: readonly string[], separator: string, width: number): string[][] {
  const rows: string[][] = [];
  for (const item of items) {
    const last = rows.at(-1);
    if (last && textWidth([...last, item].join(separator)) <= width) last.push(item);
    else rows.push([item]);
  }
  return rows;
}

/** One line of a menu, in plain text. */
export interface MenuItem {
  label: string;
  detail?: string;
  /** At the right edge. */
  aside?: string;
  /** Ticks the one that is in use. */
  current?: boolean;
}

/** The width of a menu's first column: its longest label, unless that would leave the details no room. */
export function labelColumn(items: readonly MenuItem[], width: number): number {
  const widths = items.map(({ label, detail, current }) => (detail ? textWidth(label) + (current ? 2 : 0) : 0));
  const longest = widths.reduce((most, cells) => Math.max(most, cells), 0);
  return Math.min(longest, Math.floor(width * 0.55));
}

/** `aside` at the right, but in a wide window no further from `text` than the eye can follow. */
export function withAside(text: string, aside: string, width: number): string {
  const needed = textWidth(text) + textWidth(aside) + 1;
  return spread(text, aside, Math.min(width, Math.max(ASIDE_EDGE, needed)));
}

export function pointer(theme: Theme, selected: boolean): string {
  return selected ? gutter(theme.fg("accent", "›")) : INDENT;
}

export function emphasize(theme: Theme, text: string, selected: boolean): string {
  return selected ? theme.bold(theme.fg("accent", text)) : text;
}

/** What follows the pointer. */
export function menuRow(theme: Theme, item: MenuItem, selected: boolean, column: number, width: number): string {
  const { label, detail, aside, current } = item;
  const name = emphasize(theme, sanitizeLine(label), selected) + (current ? theme.fg("success", " ✓") : "");
  const secondary = (text: string): string => theme.fg(selected ? "muted" : "dim", sanitizeLine(text));
  const fitsAside = aside && textWidth(aside) < width / 2;
  const fitsDetail = detail && (!fitsAside || width - column - textWidth(aside) >= LEAST_DETAIL_ROOM);
  const left = fitsDetail ? `${padEnd(name, column)}  ${secondary(detail)}` : name;
  return fitsAside ? withAside(left, ` ${secondary(aside)}`, width) : truncate(left, width);
}
