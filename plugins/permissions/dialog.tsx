import type { DialogFactory } from "atomic-agent/plugin";
import {
  ChoiceDialog,
  parseDiff,
  renderDiff,
  renderMarkdown,
  revealControls,
  sanitize,
  type Theme,
} from "atomic-agent/ui";

export interface Subject {
  title: string;
  /** What is to be judged. It is shown whole. */
  body: string;
  isMarkdown?: boolean;
  /** A change to the file at `path`, which is drawn in the body's place. */
  diff?: string;
  path?: string;
  note?: string;
}

export type Choice<Answer> = { value: Answer; label: string; detail?: string; shortcut?: string; current?: boolean };

/** The dialog's margins. */
const INSET = 6;
/** Syntax colours take time, and few read further than this. */
const COLOURED_ROWS = 500;

export function questionDialog<Answer>(subject: Subject, choices: Choice<Answer>[]): DialogFactory<Answer> {
  return (tui, theme, _keys, done) => {
    const note = subject.note ? [theme.fg("warning", sanitize(subject.note)), ""] : [];
    const text = [...note, ...drawBody(subject, tui.terminal.columns - INSET, theme)].join("\n");
    return <ChoiceDialog title={subject.title} text={text} choices={choices} onChoose={done} />;
  };
}

function drawBody({ body, isMarkdown, diff, path = "" }: Subject, width: number, theme: Theme): string[] {
  if (!diff) return isMarkdown ? renderMarkdown(body, width, theme) : [sanitize(body.trimEnd())];
  const lines = renderDiff(parseDiff(sanitize(revealControls(diff.replaceAll("\r\n", "\n")))), width, theme, path);
  return lines.map(({ text, colored }, index) => (colored && index < COLOURED_ROWS ? colored() : text));
}
