// How a run's notice looks in the transcript.

import { noticeRenderer } from "atomic-agent/internal";
import { sanitize, sanitizeLine, wrap } from "atomic-agent/plugin";

export const NOTICE_TYPE = "workflow-notice";
const COLOURS: Record<string, "success" | "error"> = { completed: "success", failed: "error" };

export interface NoticeDetails {
  /** For lists, such as /tree. */
  heading: string;
  id: string;
  name: string;
  status: string;
  reason?: string;
  outputs?: Record<string, unknown>;
}

export const renderNotice = noticeRenderer<NoticeDetails>(
  ({ id, name, status, reason, outputs = {} }, theme, width, isOpen) => {
    const colour = COLOURS[status] ?? "warning";
    const title = `Workflow ${sanitizeLine(name)} ${theme.fg(colour, status)} ${theme.fg("dim", id.slice(0, 8))}`;
    const head = [theme.fg(colour, "●"), title, sanitize(reason ?? "")].join(" ");
    const rows = Object.entries(isOpen ? {} : outputs).map(([key, value]) =>
      theme.fg(
        "muted",
        `  ${sanitizeLine(`${key}: ${typeof value === "string" ? value : Bun.YAML.stringify(value)}`)}`,
      ),
    );
    return [...wrap(head, width), ...rows];
  },
  (_text, { outputs = {} }) =>
    Object.entries(outputs)
      .map(([key, value]) => `**${key}**\n\n${typeof value === "string" ? value : codeBlock(value)}`)
      .join("\n\n"),
);

function codeBlock(value: unknown): string {
  return `~~~yaml\n${Bun.YAML.stringify(value, null, 2)}\n~~~`;
}
