// Seeing a run through from the command line, until it ends or needs somebody.

import { formatDuration } from "atomic-agent/internal";
import { sanitizeLine, UserError } from "atomic-agent/plugin";
import type { Resumption } from "../engine/records.ts";
import { LocalRunner } from "../execution/local-runner.ts";
import type { Project } from "../execution/scope.ts";
import { describeQuestion } from "../runs/answers.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, type StageView, shortId } from "../runs/view.ts";
import { onStopRequests, tell } from "./shared.ts";
import { divertStdout } from "./stdout.ts";

const LOCAL_POLL_MS = 100;
const POOL_POLL_MS = 250;
/** The longer a journal takes to read, the less often it is read. */
const REST_PER_READ = 20;
const UNCLAIMED_WARNING_MS = 10_000;

export async function driveHere(run: Run, project: Project, resumption?: Resumption): Promise<RunView> {
  using _diverted = divertStdout();
  const showProgress = progressSince(await run.view());
  const runner = new LocalRunner(run, { openProject: async () => project, warn: tell, resumption });
  using _ticker = setInterval(() => showProgress(runner.view()), LOCAL_POLL_MS);
  onStopRequests(() => runner.pause("It was interrupted."));
  process.on("exit", failEarlyExit);
  const view = await runner.done.finally(() => process.off("exit", failEarlyExit));
  if (view.live) throw new UserError(`Run ${shortId(run.id)} is running in another process.`);
  showProgress(view);
  return view;
}

/** A workflow that calls `process.exit(0)` must not pass for one that completed. */
function failEarlyExit(code: number): void {
  if (code !== 0) return;
  tell("The workflow's code exited the process during the run. Call ctx.exit instead.");
  process.exitCode = 1;
}

/** Stopping this process leaves the run to its pool. */
export async function watchInPool(run: Run): Promise<RunView> {
  let view = await run.view();
  const showProgress = progressSince(view);
  using _warning = setTimeout(() => {
    if (view.status === "queued") tell("No worker has claimed the run yet. Start one with: atomic worker start");
  }, UNCLAIMED_WARNING_MS);
  let readMs = 0;
  while (view.live || view.status === "queued" || view.status === "crashed") {
    await Bun.sleep(Math.max(POOL_POLL_MS, Math.min(readMs * REST_PER_READ, UNCLAIMED_WARNING_MS)));
    const began = performance.now();
    view = await run.view();
    readMs = performance.now() - began;
    showProgress(view);
  }
  return view;
}

/** Says on stderr, a line each, what has become of a run's steps since it was last shown. */
function progressSince(start: RunView): (now: RunView | undefined) => void {
  const told = new Map(start.stages.map(({ id, status }) => [id, status]));
  return (now) => {
    for (const stage of now?.stages ?? []) {
      if (told.get(stage.id) !== stage.status) tell(sanitizeLine(`[${stage.name}] ${newsOf(stage)}`));
      told.set(stage.id, stage.status);
    }
  };
}

function newsOf({ status, durationMs, error, question }: StageView): string {
  if (status === "interrupted") return status;
  if (status === "failed") return `failed: ${error}`;
  if (question) return status === "completed" ? "answered" : `asks: ${describeQuestion(question)}`;
  return status === "completed" ? `done in ${formatDuration(durationMs)}` : "started";
}
