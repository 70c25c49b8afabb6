import type { DialogFactory } from "atomic-agent/plugin";
import { ChoiceDialog, parseDiff, plainText, renderDiff, renderMarkdown, type Theme } from "atomic-agent/ui";

export interface Question<Answer> {
  title: string;
  /** What is to be judged. It is shown whole. */
  body: string;
  format: "text" | "markdown";
  /** Drawn in the body's place. */
  change?: { diff: string; path: string };
  note?: string | undefined;
  choices: { value: Answer; label: string; detail?: string; shortcut?: string; current?: boolean }[];
}

/** The dialog's margins. */
const INSET = 6;
/** Syntax colours take time, and few read further than this. */
const COLOURED_ROWS = 500;

export function questionDialog<Answer>(question: Question<Answer>): DialogFactory<Answer> {
  const { title, note, choices } = question;
  return (tui, theme, _keys, done) => {
    const rows = drawBody(question, tui.terminal.columns - INSET, theme);
    const text = [...(note ? [theme.fg("warning", plainText(note)), ""] : []), ...rows].join("\n");
    return <ChoiceDialog title={title} text={text} choices={choices} onChoose={done} />;
  };
}

function drawBody({ body, format, change }: Question<unknown>, width: number, theme: Theme): string[] {
  if (!change?.diff) return format === "markdown" ? renderMarkdown(body, width, theme) : [plainText(body.trimEnd())];
  const lines = renderDiff(parseDiff(plainText(change.diff)), width, theme, change.path);
  return lines.map(({ text, colored }, index) => (colored && index < COLOURED_ROWS ? colored() : text));
}
