// How the tool's calls and the children's notices look in the transcript.

import { noticeRenderer, plural } from "atomic-agent/internal";
import { type Component, sanitizeLine, type Theme, type ToolInput, truncate } from "atomic-agent/plugin";

export const NOTICE_TYPE = "subagent-report";
const COLLAPSED_ROWS = 8;
const endLine = (text: string): string => `${text}\n`;
const WITHOUT_MARKUP = { heading: (text: string) => `${text}: `, paragraph: endLine, listItem: endLine, code: endLine };
const COLOURS: Record<string, "success" | "error"> = { completed: "success", failed: "error" };

export interface NoticeDetails {
  children: { id: string; agent: string; status: string; figures: string; preview: string }[];
}

export function renderCall({ action, id, agent, task, tasks }: ToolInput, theme: Theme): Component {
  const launch = Array.isArray(tasks) && tasks.length > 0 ? [plural(tasks.length, "task"), agent] : [agent, task];
  const subject = (action ? [action, id ?? agent] : launch).filter((part) => typeof part === "string").join(" ");
  const line = `${theme.fg("toolTitle", theme.bold("subagent"))} ${theme.fg("accent", sanitizeLine(subject))}`;
  return { render: (width) => [truncate(line, width)] };
}

export const renderNotice = noticeRenderer<NoticeDetails>((details, theme) => {
  const rows = details.children.slice(0, COLLAPSED_ROWS).map(({ id, agent, status, figures, preview }) => {
    const [opening = ""] = Bun.markdown.render(preview, WITHOUT_MARKUP).split("\n");
    const colour = COLOURS[status] ?? "muted";
    const parts = [theme.fg(colour, "●"), sanitizeLine(agent), id, theme.fg(colour, status)];
    if (figures) parts.push(theme.fg("dim", `(${figures})`));
    return `${parts.join(" ")}  ${theme.fg("muted", sanitizeLine(opening))}`;
  });
  const hidden = details.children.length - rows.length;
  if (hidden > 0) rows.push(theme.fg("dim", `and ${hidden} more`));
  return rows;
});
