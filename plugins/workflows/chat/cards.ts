// How a run's notice looks in the transcript.

import {
  type Component,
  type CustomMessage,
  sanitize,
  sanitizeLine,
  type Theme,
  textOf,
  truncate,
  wrap,
} from "atomic-agent/plugin";

export const NOTICE_TYPE = "workflow-notice";
const COLOURS: Record<string, "success" | "error"> = { completed: "success", failed: "error" };

export interface NoticeDetails {
  id: string;
  name: string;
  status: string;
  reason?: string;
  outputs?: Record<string, unknown>;
}

export function renderNotice(
  { content, details }: CustomMessage<NoticeDetails>,
  { expanded }: { expanded: boolean },
  theme: Theme,
): Component {
  if (expanded || !details) return { render: (width) => wrap(sanitize(textOf(content)), width) };
  const { id, name, status, reason, outputs = {} } = details;
  const colour = COLOURS[status] ?? "warning";
  const head = `${theme.fg(colour, "●")} Workflow ${sanitizeLine(name)} ${id.slice(0, 8)} ${theme.fg(colour, status)} ${sanitize(reason ?? "")}`;
  const rows = Object.entries(outputs).map(([key, value]) =>
    theme.fg("muted", `  ${sanitizeLine(`${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`)}`),
  );
  return { render: (width) => [...wrap(head, width), ...rows.map((row) => truncate(row, width))] };
}
