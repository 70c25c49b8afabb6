// The live stage list of a run, and the list of past runs.

import { registerWork } from "atomic-agent/internal";
import {
  attachToTask,
  type ExtensionAPI,
  type ExtensionContext,
  type ExtensionUI,
  messageOf,
  showBoard,
  type WorkRow,
} from "atomic-agent/plugin";
import { describeSpending, describeStatus, findStage, stageLine } from "../runs/describe.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, type StageView, shortId } from "../runs/view.ts";
import { describeResult } from "./graph.ts";
import { askOpenQuestions } from "./questions.ts";
import { runRow, stageRows } from "./rows.ts";
import { SessionRuns } from "./session-runs.ts";

const POLL_MS = 500;
const RESULT_LENGTH = 2_000;

/** The session's runs, listed in /tasks and paused when it ends. */
export function trackRuns(pi: ExtensionAPI, ctx: ExtensionContext): SessionRuns {
  const runs = new SessionRuns(pi, ctx);
  registerWork(pi, {
    canPause: true,
    rows: () => [...runs.current, ...runs.stopped.values()].map((view) => runRow(view, runs.agents)),
    async act(action, id, { ui }) {
      const run = await runs.store.find(id);
      await (action === "open" ? monitorRun(runs, ui, run) : control(runs, ui, run, action));
    },
    leavingWarning() {
      const names = runs.current.flatMap(({ live, name }) => (live ? name : [])).join(", ");
      return names && `That pauses ${names}. /workflows can resume it.`;
    },
    shutdown: () => runs.shutdown(),
  });
  return runs;
}

/** Lets the user pick one of `views`, and shows it. */
export async function browseRuns(runs: SessionRuns, ui: ExtensionUI, views: readonly RunView[]): Promise<void> {
  const rows = (): WorkRow[] => views.map((view) => runRow(runs.liveView(view.id) ?? view, runs.agents));
  const choice = await showBoard(ui, { title: () => "Workflow runs", rows, actions: {}, selected: views[0]?.id });
  if (choice?.rowId) await monitorRun(runs, ui, await runs.store.find(choice.rowId));
}

async function control(runs: SessionRuns, ui: ExtensionUI, run: Run, action: string): Promise<unknown> {
  if (action === "pause") return runs.pause(run);
  if (action === "resume") return runs.resume(run, {});
  const isSure = await ui.confirm(`Quit ${run.launch.name}?`, "It cannot be resumed afterwards.", { initial: false });
  return isSure && runs.quit(run);
}

export async function monitorRun(runs: SessionRuns, ui: ExtensionUI, run: Run): Promise<void> {
  let stored = await run.view();
  // Another process may have the run, so the store is read too.
  using _poll = setInterval(async () => {
    stored = runs.liveView(run.id) ?? (await run.view().catch(() => stored));
  }, POLL_MS);
  const view = (): RunView => runs.liveView(run.id) ?? stored;
  const actions = { p: "pause", r: "resume", q: "quit" };
  const board = { title: () => titleOf(view()), rows: () => stageRows(view(), runs.agents), actions };
  const act = async (action: string, stageId: string | undefined): Promise<unknown> => {
    if (action !== "open") return control(runs, ui, run, action);
    return stageId && openStage(runs, ui, run, findStage(view(), stageId));
  };
  for (let choice = await showBoard(ui, board); choice; choice = await showBoard(ui, board)) {
    await act(choice.action, choice.rowId).catch((error) => ui.notify(messageOf(error), "warning"));
    stored = await run.view();
  }
}

/** A task shows its conversation, an open question is asked, and anything else shows its result. */
export async function openStage(runs: SessionRuns, ui: ExtensionUI, run: Run, stage: StageView): Promise<void> {
  const { sessionFile: record, name: title, status } = stage;
  if (record) return attachToTask(ui, { title, task: () => runs.agents.get(record), record });
  if (status !== "awaiting_input") {
    return ui.notify(`${stageLine(stage)}\n${describeResult(stage).slice(0, RESULT_LENGTH)}`.trim());
  }
  return askOpenQuestions(ui, await run.view(), (answer, id) => runs.answer(run, answer, id), { only: stage.id });
}

function titleOf(run: RunView): string {
  const parts = [`${run.name} ${shortId(run.id)}`, describeStatus(run.status), describeSpending(run), run.reason];
  return parts.filter(Boolean).join(" · ");
}
