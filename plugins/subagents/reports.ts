// Children put into words: for the parent's model, and as rows for the user.

import { formatCount, formatDuration, markdownGist } from "atomic-agent/internal";
import { truncateHead, type WorkRow, type WorktreeChanges } from "atomic-agent/plugin";
import type { Subagent, SubagentState } from "./subagent.ts";

/** For the reports of several children together. Each gets an equal share, and `wait` gives any one of them whole. */
const SHARED_REPORT_BYTES = 200_000;
const LINE_LENGTH = 80;

const ROW_STATES: Record<SubagentState["status"], WorkRow["state"]> = {
  queued: "waiting",
  running: "running",
  completed: "done",
  failed: "failed",
  paused: "stopped",
  cancelled: "stopped",
};

export function reportsOf(children: readonly Subagent[]): string {
  const share = children.length > 1 ? Math.floor(SHARED_REPORT_BYTES / children.length) : Number.POSITIVE_INFINITY;
  return children.map((child) => reportOf(child, share)).join("\n\n");
}

export function statusLine(child: Subagent): string {
  const { detail } = rowOf(child);
  const figures = figuresOf(child);
  return `${child.id} ${child.agent}: ${child.state.status}${figures && ` (${figures})`}. ${detail}`;
}

export function rowOf(child: Subagent): WorkRow {
  const subject = child.task?.activity ?? (child.state.status === "failed" ? child.state.error : undefined);
  return {
    id: child.id,
    state: ROW_STATES[child.state.status],
    name: child.agent,
    detail: [subject && firstLine(subject), markdownGist(firstLine(child.assignment.prompt))]
      .filter(Boolean)
      .join(" · "),
    figures: [figuresOf(child), child.id].filter(Boolean).join(" · "),
  };
}

export function figuresOf({ used: { tokens, ms } }: Subagent): string {
  return ms > 0 ? `${formatDuration(ms)}, ${formatCount(tokens)} tokens` : "";
}

function reportOf(child: Subagent, maxBytes: number): string {
  const { id, agent, state, changes, warnings } = child;
  const { content, truncated } = truncateHead(child.lastWords, { maxBytes, maxLines: Number.POSITIVE_INFINITY });
  return [
    `<subagent id="${id}" agent=${JSON.stringify(agent)} status="${state.status}">`,
    `Task: ${firstLine(child.assignment.prompt)}`,
    // So that a report cannot end its own frame and go on in another voice.
    content.replace(/<(\/?subagent)/gi, "&lt;$1"),
    truncated && "[Truncated. Use action wait with only this id for all of it.]",
    changes && describeChanges(changes),
    ...warnings.map((warning) => `Note: ${warning}`),
    "</subagent>",
  ]
    .filter(Boolean)
    .join("\n");
}

function describeChanges({ summary, patchFile }: WorktreeChanges): string {
  // The model will hand this to a shell, and a home folder's name may hold a space.
  const path = /^[\w/.-]+$/.test(patchFile) ? patchFile : `'${patchFile.replaceAll("'", "'\\''")}'`;
  return `Its changes (${summary}) are not applied. To take them, at the repository's root: git apply ${path}`;
}

function firstLine(text: string): string {
  const line = text.trim().split("\n", 1)[0] ?? "";
  return line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH - 1).toWellFormed()}…` : line;
}
