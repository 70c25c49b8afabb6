// How jobs look in the transcript and on the /tasks board.

import { noticeRenderer } from "atomic-agent/internal";
import { sanitize, sanitizeLine, type WorkRow, type WorkSource } from "atomic-agent/plugin";
import type { Job } from "./job.ts";

/** Long, so that Markdown in the output does not end it. */
const FENCE = "`".repeat(9);
const PREVIEW_LINES = 6;
const PREVIEW_CHARS = 2_000;

export const renderNotice = noticeRenderer<{ heading: string; isFailure: boolean }>(
  ({ heading, isFailure }, theme) => [
    `${isFailure ? theme.fg("error", "✗") : theme.fg("success", "●")} ${sanitizeLine(heading)}`,
  ],
  (text, { heading }) => `${FENCE}\n${text.replace(`[${heading}]\n`, "").trimEnd()}\n${FENCE}`,
);

export function workSource(jobs: readonly Job[]): WorkSource {
  return {
    rows: () => jobs.map(rowOf),
    async act(action, rowId, { ui }) {
      const job = jobs.find((each) => rowOf(each).id === rowId);
      if (job && action === "open") await (await import("./log-screen.tsx")).showLog(job, ui);
      else if (action !== "quit") ui.notify("A job can only be opened or quit.");
      else if (job?.isRunning && (await ui.confirm(`Stop job ${job.id}?`, job.process.command, { initial: false })))
        job.stop();
    },
  };
}

function rowOf({ id, process, state, status, duration, log }: Job): WorkRow {
  const text = sanitize(log.slice(-PREVIEW_CHARS)).trimEnd().split("\n").slice(-PREVIEW_LINES).join("\n");
  return { id: `job ${id}`, state, name: process.command, detail: status, figures: `${duration} · job ${id}`, text };
}
