import type { DialogFactory } from "atomic-agent/plugin";
import { Dialog, ScrollPane, sanitizeLine, type Theme, wrap } from "atomic-agent/ui";

/** A dialog that scrolls through a diff. */
export function diffPager(lines: readonly string[]): DialogFactory<void> {
  return (_tui, theme, _keys, done) => {
    const keys = [
      { key: ["tui.select.up", "tui.select.down"], label: "scroll" },
      { key: ["q", "tui.select.confirm"], run: () => done() },
    ];
    return (
      <Dialog title="Changes" keys={keys}>
        <ScrollPane rows={(width) => lines.flatMap((line) => wrap(paint(line, theme), width))} indent />
      </Dialog>
    );
  };
}

function paint(line: string, theme: Theme): string {
  const text = sanitizeLine(line.replace(/\r$/, ""));
  if (/^(---|\+\+\+) /.test(text)) return theme.bold(text);
  if (text.startsWith("@@")) return theme.fg("dim", text);
  if (text.startsWith("+")) return theme.fg("toolDiffAdded", text);
  return text.startsWith("-") ? theme.fg("toolDiffRemoved", text) : text;
}
