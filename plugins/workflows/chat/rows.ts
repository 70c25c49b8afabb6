// Runs and their stages as rows of a live list.

import { formatDuration, plural } from "atomic-agent/internal";
import type { Task, WorkRow } from "atomic-agent/plugin";
import { describeSpending, describeStatus } from "../runs/describe.ts";
import {
  openQuestions,
  type RunStatus,
  type RunView,
  type StageStatus,
  type StageView,
  shortId,
} from "../runs/view.ts";
import { graphOf, resultsBefore } from "./graph.ts";

const STATES: Record<RunStatus | StageStatus, WorkRow["state"]> = {
  queued: "waiting",
  running: "running",
  awaiting_input: "asking",
  completed: "done",
  failed: "failed",
  crashed: "failed",
  skipped: "stopped",
  cancelled: "stopped",
  paused: "stopped",
  blocked: "stopped",
  interrupted: "stopped",
};

type AgentOf = (sessionFile: string) => Task | undefined;

export function runRow(run: RunView, agentOf: AgentOf): WorkRow {
  const standing = [describeStatus(run.status), run.reason].filter(Boolean).join(": ");
  return {
    id: run.id,
    state: STATES[run.status],
    name: run.name,
    detail: openQuestions(run)[0]?.question.prompt ?? (describeWork(run, agentOf) || standing),
    figures: `${plural(run.stages.length, "step")}, ${describeSpending(run)} · ${shortId(run.id)}`,
  };
}

export function stageRows({ stages }: RunView, agentOf: AgentOf): WorkRow[] {
  const graph = graphOf(stages);
  return stages.map((stage, index) => {
    const asks = stage.status === "awaiting_input" && stage.question;
    const text = asks ? `${asks.prompt}\n\n${resultsBefore(stages, stage)}`.trim() : stage.error;
    return { ...stageRow(stage, agentOf), graph: graph[index], text };
  });
}

function stageRow(stage: StageView, agentOf: AgentOf): WorkRow {
  const { id, name, status, durationMs, question, error, value } = stage;
  const asked = question && (status === "completed" ? `${question.prompt} → ${value}` : question.prompt);
  const detail = asked ?? error ?? activityOf(stage, agentOf);
  return { id, state: STATES[status], name, detail, figures: question ? "" : formatDuration(durationMs) };
}

/** The steps at work, and for a single one what its agent is doing. */
function describeWork({ stages }: RunView, agentOf: AgentOf): string {
  const working = stages.filter(({ status }) => status === "running");
  const [only] = working;
  if (only && working.length === 1) return [only.name, activityOf(only, agentOf)].filter(Boolean).join(" · ");
  return working.map(({ name }) => name).join(", ");
}

function activityOf({ status, sessionFile }: StageView, agentOf: AgentOf): string | undefined {
  return status === "running" && sessionFile ? agentOf(sessionFile)?.activity : undefined;
}
