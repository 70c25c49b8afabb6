// Runs and their stages as rows of a live list.

import { formatDuration } from "atomic-agent/internal";
import type { Task, WorkRow } from "atomic-agent/plugin";
import { describeStatus, figuresOf } from "../runs/describe.ts";
import { openQuestions, type RunView, type StageView, shortId } from "../runs/view.ts";
import { graphOf, resultsBefore } from "./graph.ts";

/** Any other status is shown as stopped. */
const STATES: Partial<Record<(RunView | StageView)["status"], WorkRow["state"]>> = {
  queued: "waiting",
  running: "running",
  awaiting_input: "asking",
  completed: "done",
  failed: "failed",
  crashed: "failed",
};

/** The agents at work, by their session file. */
type Agents = ReadonlyMap<string | undefined, Task>;

export function runRow(run: RunView, agents: Agents): WorkRow {
  const { id, name, status, reason } = run;
  const standing = [describeStatus(status), reason].filter(Boolean).join(": ");
  const detail = openQuestions(run)[0]?.question.prompt ?? (describeWork(run, agents) || standing);
  return { id, state: STATES[status] ?? "stopped", name, detail, figures: `${figuresOf(run)} · ${shortId(id)}` };
}

export function stageRows({ stages }: RunView, agents: Agents): WorkRow[] {
  const graph = graphOf(stages);
  return stages.map((stage, index) => {
    const { id, name, status, durationMs, question, error, value, sessionFile } = stage;
    const asked = question && (status === "completed" ? `${question.prompt} → ${value}` : question.prompt);
    return {
      id,
      name,
      state: STATES[status] ?? "stopped",
      detail: asked ?? error ?? (status === "running" ? agents.get(sessionFile)?.activity : undefined),
      figures: question ? "" : formatDuration(durationMs),
      graph: graph[index],
      text: status === "awaiting_input" ? `${asked}\n\n${resultsBefore(stages, stage)}`.trim() : error,
    };
  });
}

/** The steps at work, and for a single one what its agent is doing. */
function describeWork({ stages }: RunView, agents: Agents): string {
  const working = stages.filter(({ status }) => status === "running");
  const activity = working.length === 1 && agents.get(working[0]?.sessionFile)?.activity;
  return [working.map(({ name }) => name).join(", "), activity].filter(Boolean).join(" · ");
}
