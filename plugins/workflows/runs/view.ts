// What a run looks like from outside, worked out from its row and its journal.

import { join } from "node:path";
import { describeOwner, type RunRow, type RunState } from "../engine/database.ts";
import { type Entry, type EntryOf, entriesOf, isOpen } from "../engine/journal.ts";
import type { Question, Result, Spent, Values } from "../engine/records.ts";

export const SHORT_ID_LENGTH = 8;

type RunStatus = Result["status"] | "queued" | "running" | "awaiting_input" | "paused" | "blocked" | "crashed";

type StageStatus = "running" | "awaiting_input" | "completed" | "failed" | "interrupted";

export interface StageView {
  id: string;
  name: string;
  kind: "task" | "tool" | "gate";
  status: StageStatus;
  startedAt: string;
  durationMs: number;
  question?: Question;
  sessionFile?: string;
  value?: unknown;
  error?: string;
}

interface Standing {
  status: RunStatus;
  reason?: string;
  outputs?: Values;
}

export interface RunView extends Standing, Spent {
  id: string;
  name: string;
  /** Whether some process is at work on it. */
  live: boolean;
  /** Whether it has ended for good. */
  ended: boolean;
  createdAt: string;
  cwd: string;
  directory: string;
  inputs: Values;
  stages: StageView[];
}

interface RunPlace {
  id: string;
  directory: string;
  pooled: boolean;
  row: RunRow;
}

export type StepEntry = EntryOf<"task" | "tool" | "gate">;

export function viewOf({ id, directory, pooled, row }: RunPlace, state: RunState, journal: readonly Entry[]): RunView {
  const { name, cwd, inputs } = row.launch;
  const { tokens, cost } = usageOf(journal);
  const progress = { live: state.kind === "owned" && !state.lost, ended: state.kind === "ended" };
  const stages = currentSteps(journal).map((entry) => stageOf(entry, directory, progress));
  const origin = { createdAt: row.createdAt.toISOString(), cwd, directory, inputs };
  return { id, name, ...standingOf(state, journal, pooled), ...progress, ...origin, tokens, cost, stages };
}

/** The steps of a journal, less the tries that a later one has taken over from. */
export function currentSteps(journal: readonly Entry[]): StepEntry[] {
  const superseded = new Set(entriesOf(journal, "task", "tool").map(({ opening }) => opening.follows));
  return entriesOf(journal, "task", "tool", "gate").filter(({ id }) => !superseded.has(id));
}

/** What a run has spent and how long it has been at work, over all its executions. */
export function usageOf(journal: readonly Entry[]): Spent & { clock: number } {
  const used = { tokens: 0, cost: 0, clock: 0 };
  for (const { opening, ending } of journal) {
    const total = opening.kind === "usage" ? opening : undefined;
    used.tokens = Math.max(used.tokens + (ending?.spent?.tokens ?? 0), total?.tokens ?? 0);
    used.cost = Math.max(used.cost + (ending?.spent?.cost ?? 0), total?.cost ?? 0);
    used.clock = Math.max(used.clock, (total ?? ending)?.clock ?? 0);
  }
  return used;
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

export function openQuestions({ stages }: RunView): (StageView & { question: Question })[] {
  return stages.flatMap(({ question, ...stage }) =>
    question && stage.status === "awaiting_input" ? [{ ...stage, question }] : [],
  );
}

function standingOf(state: RunState, journal: readonly Entry[], pooled: boolean): Standing {
  if (state.kind === "ended") return state.result;
  if (state.kind === "owned" && state.lost) {
    return { status: "crashed", reason: `Its owner, ${describeOwner(state.owner)}, is gone.` };
  }
  const halt = entriesOf(journal, "halt").find(isOpen)?.opening;
  if (halt) return { status: halt.status, reason: halt.reason, outputs: halt.outputs };
  if (entriesOf(journal, "gate").some(isOpen)) return { status: "awaiting_input" };
  if (state.kind === "owned") return { status: "running" };
  return pooled ? { status: "queued" } : { status: "paused", reason: "It can be resumed." };
}

function stageOf(entry: StepEntry, directory: string, run: Pick<RunView, "live" | "ended">): StageView {
  const { opening, ending, delivery } = entry;
  const status = stageStatusOf(entry, run);
  const until = entry.endedAt ?? (status === "running" ? new Date() : entry.openedAt);
  return {
    id: shortId(entry.id),
    name: opening.label,
    kind: opening.kind,
    status,
    startedAt: entry.openedAt.toISOString(),
    durationMs: Math.max(0, until.getTime() - entry.openedAt.getTime()),
    question: opening.kind === "gate" ? opening.question : undefined,
    sessionFile: opening.kind === "task" ? join(directory, opening.session) : undefined,
    value: ending?.outcome === "value" ? ending.value : delivery?.value,
    error: ending?.outcome === "error" ? ending.error.message : undefined,
  };
}

function stageStatusOf({ opening, ending, delivery }: StepEntry, run: Pick<RunView, "live" | "ended">): StageStatus {
  if (delivery || ending?.outcome === "value") return "completed";
  if (ending?.outcome === "error") return "failed";
  if (ending || run.ended) return "interrupted";
  if (opening.kind === "gate") return "awaiting_input";
  return run.live ? "running" : "interrupted";
}
