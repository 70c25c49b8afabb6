// How a run's notice looks in the transcript.

import { noticeRenderer } from "atomic-agent/internal";
import { sanitize, sanitizeLine, wrap } from "atomic-agent/plugin";

export const NOTICE_TYPE = "workflow-notice";
const COLOURS: Record<string, "success" | "error"> = { completed: "success", failed: "error" };

export interface NoticeDetails {
  id: string;
  name: string;
  status: string;
  reason?: string;
  outputs?: Record<string, unknown>;
}

export const renderNotice = noticeRenderer<NoticeDetails>((details, theme, width) => {
  const { id, name, status, reason, outputs = {} } = details;
  const colour = COLOURS[status] ?? "warning";
  const title = `Workflow ${sanitizeLine(name)} ${id.slice(0, 8)}`;
  const head = [theme.fg(colour, "●"), title, theme.fg(colour, status), sanitize(reason ?? "")].join(" ");
  const rows = Object.entries(outputs).map(([key, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return theme.fg("muted", `  ${sanitizeLine(`${key}: ${text}`)}`);
  });
  return [...wrap(head, width), ...rows];
});
