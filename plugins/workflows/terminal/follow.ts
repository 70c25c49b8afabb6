// Seeing a run through from the command line, until it ends or needs somebody.

import { UserError } from "atomic-agent/plugin";
import type { Resumption } from "../engine/records.ts";
import type { OpenEnvironment } from "../execution/execution.ts";
import { LocalRunner } from "../execution/local-runner.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, shortId } from "../runs/view.ts";
import { Progress, tell } from "./progress.ts";
import type { Project } from "./project.ts";
import { onStopRequests } from "./signals.ts";
import { divertStdout } from "./stdout.ts";

const LOCAL_POLL_MS = 100;
const POOL_POLL_MS = 250;
/** The longer a journal takes to read, the less often it is read. */
const REST_PER_READ = 20;
const UNCLAIMED_WARNING_MS = 10_000;

export async function driveHere(run: Run, project: Project, resumption?: Resumption): Promise<RunView> {
  using _diverted = divertStdout();
  const progress = new Progress(await run.view());
  const openEnvironment: OpenEnvironment = async (launch, warn) => project.environmentFor(launch, warn);
  const drive = new LocalRunner(run, { openEnvironment, warn: tell, resumption });
  const timer = setInterval(() => progress.show(drive.view()), LOCAL_POLL_MS);
  onStopRequests(() => drive.pause("It was interrupted."));
  process.on("exit", failEarlyExit);
  const view = await drive.done.finally(() => {
    clearInterval(timer);
    process.off("exit", failEarlyExit);
  });
  if (view.live) throw new UserError(`Run ${shortId(run.id)} is running in another process.`);
  progress.show(view);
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
  const progress = new Progress(view);
  const timer = setTimeout(() => {
    if (view.status === "queued") tell("No worker has claimed the run yet. Start one with: atomic worker start");
  }, UNCLAIMED_WARNING_MS);
  let readMs = 0;
  while (view.live || view.status === "queued" || view.status === "crashed") {
    await Bun.sleep(Math.max(POOL_POLL_MS, Math.min(readMs * REST_PER_READ, UNCLAIMED_WARNING_MS)));
    const began = performance.now();
    view = await run.view();
    readMs = performance.now() - began;
    progress.show(view);
  }
  clearTimeout(timer);
  return view;
}
