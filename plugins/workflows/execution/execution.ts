import { mkdirSync } from "node:fs";
import { describeLoadFailure, PRIVATE_DIRECTORY_MODE } from "atomic-agent/internal";
import { messageOf } from "atomic-agent/plugin";
import { type Entry, entriesOf, isOpen } from "../engine/journal.ts";
import type { Lease } from "../engine/lease.ts";
import { decode, type Launch, Resumption } from "../engine/records.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, usageOf, viewOf } from "../runs/view.ts";
import { runWorkflow, type WorkflowOutcome } from "./context.ts";
import { EditTracker } from "./edit-tracker.ts";
import type { Project } from "./scope.ts";
import { Steps } from "./steps.ts";
import { failuresBehind, halted, StepFailure, type Stop } from "./stops.ts";

/** A run that takes down this many owners in a row, with no step finished between them, is not handed to another. */
const MAX_CRASHES = 3;
const NEVER_ENDED = ["usage", "edits"];

/** What it puts in `cleanup` is disposed of when the execution ends. */
export type OpenProject = (launch: Pick<Launch, "cwd" | "model">, cleanup: AsyncDisposableStack) => Promise<Project>;

/** One process's go at a run: from taking its lease until the run ends, stops or is lost. */
export class Execution {
  readonly steps: Steps;

  constructor(
    private readonly run: Run,
    private readonly lease: Lease,
    warn: (message: string) => void,
  ) {
    this.steps = new Steps(lease, warn, run.pooled ? new EditTracker(lease, run.launch.cwd) : undefined);
    lease.deliveries.subscribe(({ opening }) => opening.kind === "shift" && this.pause());
    lease.lost.addEventListener("abort", () => this.steps.interrupt({ kind: "handBack" }));
  }

  view(): RunView {
    return viewOf(this.run, { kind: "owned", owner: this.lease.holder.workerId, lost: false }, this.lease.journal);
  }

  pause(reason?: string): void {
    this.steps.interrupt(halted("paused", reason));
  }

  /** `given` is for a run that had no halt to lift, as after a crash. */
  async perform(openProject: OpenProject, given?: Resumption): Promise<void> {
    using lease = this.lease;
    const { database, row, pooled } = this.run;
    try {
      const resumption = { ...((await this.catchUp()) ?? given) };
      if (entriesOf(lease.journal, "halt").some(isOpen)) return await lease.release("signal");
      const crashes = crashesInARow(lease.journal);
      const shift = await lease.open({ kind: "shift", budget: resumption.budget });
      const stop =
        crashes >= MAX_CRASHES && pooled
          ? halted("failed", `${crashes} workers in a row died or stalled on it. Find out why before you resume it.`)
          : await this.work(openProject, resumption).catch((error) => halted("failed", messageOf(error)));
      await lease.end(shift, { outcome: "value", clock: usageOf(lease.journal).clock });
      if (stop.kind === "halt") await lease.open(stop);
      if (stop.kind === "end") this.steps.edits?.removeMarkers();
      await (stop.kind === "end"
        ? lease.finish(stop.result)
        : lease.release(stop.kind === "handBack" ? "now" : "signal"));
    } catch (error) {
      // A run that was quit or taken over is no error of ours; one that cannot be written is.
      if (!lease.lost.aborted || (await database.isOwnedBy(row.id, lease.holder.workerId))) throw error;
    }
  }

  /** Ends what the last owner left open, and takes in the signals that came since. Gives what lifted a halt. */
  private async catchUp(): Promise<Resumption | undefined> {
    const { journal } = this.lease;
    const { clock } = usageOf(journal);
    let resumption: Resumption | undefined;
    for (const entry of journal.filter(({ opening, ending }) => !ending && !NEVER_ENDED.includes(opening.kind))) {
      const { kind } = entry.opening;
      if (kind !== "gate" && kind !== "halt") await this.lease.end(entry, { outcome: "interrupted", clock });
      else if (entry.delivery) await this.lease.end(entry, { outcome: "value", ...entry.delivery, clock });
      if (kind === "halt" && entry.delivery) resumption = decode(Resumption, entry.delivery.value);
      if (kind === "shift" && entry.delivery && this.run.pooled) this.pause();
    }
    return resumption;
  }

  private async work(openProject: OpenProject, resumption: Resumption): Promise<Stop> {
    const { run, steps } = this;
    const { launch } = run;
    mkdirSync(run.directory, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    await using cleanup = new AsyncDisposableStack();
    const project = await openProject(launch, cleanup);
    const definition = project.catalog.definitionFor(launch, (message) => steps.warn(message));
    const raised = entriesOf(this.lease.journal, "shift").map(({ opening }) => opening.budget);
    const budgets = [project.catalog.config.budget, definition.budget, launch.budget, ...raised];
    cleanup.use(steps.budget.enforce(Object.assign({}, ...budgets)));

    const root = { key: "", path: [], agentDefaults: {}, signal: new AbortController().signal };
    runWorkflow({ ...project, run, steps, resumption, ...root }, definition, structuredClone(launch.inputs)).then(
      (outcome) => steps.stop(stopAfter(outcome, steps.latestFailures)),
      (error) => steps.stop(stopAfterError(error, steps.latestFailures, launch.source)),
    );
    return await steps.settled();
  }
}

function stopAfter({ status, reason, outputs, resumable }: WorkflowOutcome, failures: readonly StepFailure[]): Stop {
  if (status === "blocked" || (status === "failed" && resumable !== false)) {
    return halted(status, reason, { outputs, retry: failures.map(({ entryId }) => entryId) });
  }
  return { kind: "end", result: { status, reason, outputs } };
}

/** A resume tries again the failures that ended the run. Those that its code dealt with stay as they are. */
function stopAfterError(error: unknown, latest: readonly StepFailure[], source: string | undefined): Stop {
  const located = source && !(error instanceof AggregateError) ? describeLoadFailure(error, source) : messageOf(error);
  const reason = error instanceof StepFailure ? `"${error.label}" failed: ${error.message}` : located;
  const retry = new Set([...failuresBehind(error), ...latest].map(({ entryId }) => entryId));
  return halted("failed", reason, { retry: [...retry] });
}

function crashesInARow(journal: readonly Entry[]): number {
  const progress = journal.findLastIndex(({ ending }) => ending && ending.outcome !== "interrupted");
  return entriesOf(journal.slice(progress + 1), "shift").length;
}
