// The live stage list of a run, and the list of past runs.

import {
  attachToTask,
  type ExtensionUI,
  messageOf,
  showBoard,
  type WorkRow,
  type WorkSource,
} from "atomic-agent/plugin";
import { describeSpending, describeStatus, findStage, stageLine } from "../runs/describe.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, type StageView, shortId } from "../runs/view.ts";
import { describeResult } from "./graph.ts";
import { askOpenQuestions } from "./questions.ts";
import { runRow, stageRows } from "./rows.ts";
import type { SessionRuns } from "./session-runs.ts";

const POLL_MS = 500;
const RESULT_LENGTH = 2_000;

/** Lets the user pick one of `views`, and shows it. */
export async function browseRuns(runs: SessionRuns, ui: ExtensionUI, views: readonly RunView[]): Promise<void> {
  const rows = (): WorkRow[] =>
    views.map((view) => runRow(runs.liveView(view.id) ?? view, (file) => runs.agentOf(view.id, file)));
  const choice = await showBoard(ui, { title: () => "Workflow runs", rows, actions: {}, selected: views[0]?.id });
  if (choice?.rowId) await monitorRun(runs, ui, await runs.store.find(choice.rowId));
}

/** The session's runs, as /tasks lists them. */
export function workSource(runs: SessionRuns): WorkSource {
  return {
    canPause: true,
    rows: () => runs.recent.map((view) => runRow(view, (file) => runs.agentOf(view.id, file))),
    async act(action, id, { ui }) {
      const run = await runs.store.find(id);
      await (action === "open" ? monitorRun(runs, ui, run) : control(runs, ui, run, action));
    },
  };
}

async function control(runs: SessionRuns, ui: ExtensionUI, run: Run, action: string): Promise<unknown> {
  if (action === "pause") return runs.pause(run);
  if (action === "resume") return runs.resume(run, {}, "user");
  const isSure = await ui.confirm(`Quit ${run.launch.name}?`, "It cannot be resumed afterwards.", { initial: false });
  return isSure && runs.quit(run);
}

export async function monitorRun(runs: SessionRuns, ui: ExtensionUI, run: Run): Promise<void> {
  let stored = await run.view();
  // Another process may have the run, so the store is read too.
  const timer = setInterval(async () => {
    stored = runs.liveView(run.id) ?? (await run.view().catch(() => stored));
  }, POLL_MS);
  const view = (): RunView => runs.liveView(run.id) ?? stored;
  const board = {
    title: () => titleOf(view()),
    rows: () => stageRows(view(), (file) => runs.agentOf(run.id, file)),
    actions: { p: "pause", r: "resume", q: "quit" },
  };

  const act = async (action: string, stageId: string | undefined): Promise<unknown> => {
    if (action !== "open") return control(runs, ui, run, action);
    return stageId && openStage(runs, ui, run, findStage(view(), stageId));
  };
  try {
    for (let choice = await showBoard(ui, board); choice; choice = await showBoard(ui, board)) {
      await act(choice.action, choice.rowId).catch((error) => ui.notify(messageOf(error), "warning"));
      stored = await run.view();
    }
  } finally {
    clearInterval(timer);
  }
}

/** A task shows its conversation, an open question is asked, and anything else shows its result. */
export async function openStage(runs: SessionRuns, ui: ExtensionUI, run: Run, stage: StageView): Promise<void> {
  const { sessionFile, name, status } = stage;
  if (sessionFile) {
    return attachToTask(ui, { title: name, task: () => runs.agentOf(run.id, sessionFile), record: sessionFile });
  }
  if (status !== "awaiting_input") {
    return ui.notify(`${stageLine(stage)}\n${describeResult(stage).slice(0, RESULT_LENGTH)}`.trim());
  }
  return askOpenQuestions(ui, await run.view(), (answer, id) => runs.answer(run, answer, id, "user"), {
    only: stage.id,
  });
}

function titleOf(run: RunView): string {
  return [`${run.name} ${shortId(run.id)}`, describeStatus(run.status), describeSpending(run), run.reason]
    .filter(Boolean)
    .join(" · ");
}
