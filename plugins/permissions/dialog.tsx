import type { DialogFactory } from "atomic-agent/plugin";
import { ChoiceDialog, plainText, renderMarkdown, type Theme } from "atomic-agent/ui";

export interface Question<Answer> {
  title: string;
  /** What is to be judged. It is shown whole. */
  body: string;
  format: "text" | "diff" | "markdown";
  note?: string | undefined;
  choices: { value: Answer; label: string; detail?: string; shortcut?: string; current?: boolean }[];
}

/** The dialog's margins. */
const INSET = 6;

export function questionDialog<Answer>({
  title,
  body,
  format,
  note,
  choices,
}: Question<Answer>): DialogFactory<Answer> {
  return (tui, theme, _keys, done) => {
    const rows =
      format === "markdown"
        ? renderMarkdown(body, tui.terminal.columns - INSET, theme)
        : plainText(body.trimEnd()).split("\n");
    const shown = format === "diff" ? rows.map((row) => paint(row, theme)) : rows;
    const text = [...(note ? [theme.fg("warning", plainText(note)), ""] : []), ...shown].join("\n");
    return <ChoiceDialog title={title} text={text} choices={choices} onChoose={done} />;
  };
}

function paint(row: string, theme: Theme): string {
  if (/^(---|\+\+\+|@@) /.test(row)) return theme.fg("dim", row);
  if (row.startsWith("+")) return theme.fg("toolDiffAdded", row);
  return row.startsWith("-") ? theme.fg("toolDiffRemoved", row) : row;
}
