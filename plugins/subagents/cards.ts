// How the tool's calls and the children's notices look in the transcript.

import { markdownGist, noticeRenderer, plural } from "atomic-agent/internal";
import { type Component, sanitizeLine, type Theme, type ToolInput, truncate } from "atomic-agent/plugin";

export const NOTICE_TYPE = "subagent-report";
const COLLAPSED_ROWS = 8;
const COLOURS: Record<string, "success" | "error"> = { completed: "success", failed: "error" };

export interface NoticeDetails {
  /** For lists, such as /tree. */
  heading: string;
  children: { id: string; agent: string; status: string; figures: string; preview: string }[];
}

export function renderCall({ action, id, agent, task, tasks }: ToolInput, theme: Theme): Component {
  const launch =
    Array.isArray(tasks) && tasks.length > 0
      ? [plural(tasks.length, "task"), agent]
      : [agent, markdownGist(`${task ?? ""}`)];
  const subject = (action ? [action, id ?? agent] : launch)
    .filter((part) => part && typeof part === "string")
    .join(" · ");
  const line = `${theme.fg("toolTitle", theme.bold("subagent"))} ${theme.fg("text", sanitizeLine(subject))}`;
  return { render: (width) => [truncate(line, width)] };
}

export const renderNotice = noticeRenderer<NoticeDetails>((details, theme, _width, isOpen) => {
  const rows = details.children.slice(0, COLLAPSED_ROWS).map(({ id, agent, status, figures, preview }) => {
    const colour = COLOURS[status] ?? "muted";
    const parts = [theme.fg(colour, "●"), sanitizeLine(agent), theme.fg(colour, status)];
    const rest = isOpen ? [figures, id].filter(Boolean).join(" · ") : markdownGist(preview).trim().replace(/\s+/g, " ");
    return `${parts.join(" ")}  ${theme.fg("muted", sanitizeLine(rest))}`;
  });
  const hidden = details.children.length - rows.length;
  if (hidden > 0) rows.push(theme.fg("dim", `and ${hidden} more`));
  return rows;
}, withoutFrames);

/** The reports, without what is there for the model alone. */
function withoutFrames(text: string, { children }: NoticeDetails): string {
  return text
    .slice(text.indexOf("<subagent "))
    .replace(/^<subagent id="\w+" agent="(.*)" .*\nTask: (.*)/gm, children.length > 1 ? "---\n**$1** · $2\n" : "")
    .replace(/^<\/subagent>$/gm, "");
}
