import { type Component, type DialogFactory, sanitizeLine, type Theme, wrap } from "atomic-agent/plugin";

/** Rows left for the pager's own footer and for the screen around it. */
const RESERVED_ROWS = 7;
const MIN_ROWS = 3;

/** A dialog that scrolls through a diff. */
export function diffPager(lines: readonly string[]): DialogFactory<void> {
  return (tui, theme, keys, done): Component => {
    let laidOut: { width: number; rows: string[] } = { width: 0, rows: [] };
    let top = 0;
    const height = (): number => Math.max(MIN_ROWS, tui.terminal.rows - RESERVED_ROWS);
    return {
      render(width) {
        if (laidOut.width !== width) {
          laidOut = { width, rows: lines.flatMap((line) => wrap(paint(line, theme), width)) };
        }
        const { rows } = laidOut;
        top = Math.max(0, Math.min(top, rows.length - height()));
        const shown = rows.slice(top, top + height());
        const position = `${top + 1}-${top + shown.length} of ${rows.length} · ↑↓ PgUp PgDn scroll · Esc closes`;
        return [theme.fg("border", "─".repeat(width)), ...shown, theme.fg("dim", position)];
      },
      handleInput(data) {
        const is = (action: string): boolean => keys.matches(data, `tui.select.${action}`);
        if (is("cancel") || is("confirm") || data === "q") done();
        const moves = { up: -1, down: 1, pageUp: -height(), pageDown: height() };
        top += Object.entries(moves).find(([action]) => is(action))?.[1] ?? (data === " " ? height() : 0);
      },
    };
  };
}

function paint(line: string, theme: Theme): string {
  const text = sanitizeLine(line.replace(/\r$/, ""));
  if (/^(---|\+\+\+) /.test(text)) return theme.bold(text);
  if (text.startsWith("@@")) return theme.fg("dim", text);
  if (text.startsWith("+")) return theme.fg("toolDiffAdded", text);
  return text.startsWith("-") ? theme.fg("toolDiffRemoved", text) : text;
}
