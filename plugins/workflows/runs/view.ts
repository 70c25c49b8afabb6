// What a run looks like from outside, worked out from its row and its journal.

import { join } from "node:path";
import type { RunRow } from "../engine/database.ts";
import { type Entry, type EntryOf, entriesOf, isOpen } from "../engine/journal.ts";
import { describeOwner } from "../engine/owner.ts";
import type { Question, Result, Spent, Values } from "../engine/records.ts";

export const SHORT_ID_LENGTH = 8;

export type RunStatus = Result["status"] | "queued" | "running" | "awaiting_input" | "paused" | "blocked" | "crashed";

export type StageStatus = "running" | "awaiting_input" | "completed" | "failed" | "interrupted";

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

export interface RunPlace {
  id: string;
  directory: string;
  /** Whether workers will take it up by themselves. */
  pooled: boolean;
}

export type StepEntry = EntryOf<"task" | "tool" | "gate">;

export function viewOf({ id, directory, pooled }: RunPlace, row: RunRow, journal: readonly Entry[]): RunView {
  const { launch, state } = row;
  const live = state.kind === "owned" && !state.lost;
  const ended = state.kind === "ended";
  const stages = currentSteps(journal).map((entry) => stageOf(entry, directory, { live, ended }));
  return {
    id,
    name: launch.name,
    ...standingOf(row, journal, pooled),
    live,
    ended,
    createdAt: row.createdAt.toISOString(),
    cwd: launch.cwd,
    directory,
    inputs: launch.inputs,
    ...spentBy(journal),
    stages,
  };
}

/** The steps of a journal, less the tries that a later one has taken over from. */
export function currentSteps(journal: readonly Entry[]): StepEntry[] {
  const superseded = new Set(entriesOf(journal, "task", "tool").map(({ opening }) => opening.follows));
  return entriesOf(journal, "task", "tool", "gate").filter(({ id }) => !superseded.has(id));
}

export function spentBy(journal: readonly Entry[]): Spent {
  const total = { tokens: 0, cost: 0 };
  for (const { ending } of journal) {
    total.tokens += ending?.spent?.tokens ?? 0;
    total.cost += ending?.spent?.cost ?? 0;
  }
  return total;
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

export function openQuestions({ stages }: RunView): (StageView & { question: Question })[] {
  return stages.flatMap(({ question, ...stage }) =>
    question && stage.status === "awaiting_input" ? [{ ...stage, question }] : [],
  );
}

function standingOf({ state }: RunRow, journal: readonly Entry[], pooled: boolean): Standing {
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
