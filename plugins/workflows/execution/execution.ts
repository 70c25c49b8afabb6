import { mkdirSync } from "node:fs";
import { describeLoadFailure, PRIVATE_DIRECTORY_MODE } from "atomic-agent/internal";
import { messageOf, type Task, type Tasks } from "atomic-agent/plugin";
import type { Workflow } from "../authoring.ts";
import type { Config } from "../catalog/config.ts";
import type { Claim, RunRow } from "../engine/database.ts";
import { type Entry, entriesOf, isOpen } from "../engine/journal.ts";
import type { Lease } from "../engine/lease.ts";
import { type Budget, decode, type Launch, Resumption } from "../engine/records.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, viewOf } from "../runs/view.ts";
import { BudgetTracker, lastClock } from "./budget-tracker.ts";
import { runWorkflow, type WorkflowOutcome } from "./context.ts";
import { Steps } from "./steps.ts";
import { failuresBehind, halted, StepFailure, type Stop } from "./stops.ts";

/** A run that takes down this many owners in a row, with no step finished between them, is not handed to another. */
const MAX_CRASHES = 3;

/** What a run needs of the process that executes it. */
export interface RunEnvironment {
  definition: Workflow;
  config: Config;
  tasks: Tasks;
}

/** What it puts in `cleanup` is disposed of when the execution ends. */
export type OpenEnvironment = (
  launch: Launch,
  warn: (message: string) => void,
  cleanup: AsyncDisposableStack,
) => Promise<RunEnvironment>;

/** One process's go at a run: from taking its lease until the run ends, stops or is lost. */
export class Execution {
  /** The agents at work, by their session file. */
  readonly agents = new Map<string, Task>();
  readonly #run: Run;
  readonly #row: RunRow;
  readonly #lease: Lease;
  readonly #warnings = new Set<string>();
  readonly #onWarning: (message: string) => void;
  readonly #asked = Promise.withResolvers<Stop>();
  readonly #interrupted = Promise.withResolvers<void>();

  constructor(run: Run, { row, lease }: Claim, onWarning: (message: string) => void) {
    this.#run = run;
    this.#row = row;
    this.#lease = lease;
    this.#onWarning = onWarning;
    lease.deliveries.subscribe(({ opening }) => opening.kind === "shift" && this.pause());
    lease.lost.addEventListener("abort", () => this.abandon());
  }

  view(): RunView {
    const { state } = this.#row;
    // The row was read when the lease began, and the lease has been renewed since.
    const row = { ...this.#row, state: state.kind === "owned" ? { ...state, lost: false } : state };
    return viewOf(this.#run, row, this.#lease.journal);
  }

  pause(reason?: string): void {
    this.#asked.resolve(halted("paused", reason));
    this.#interrupted.resolve();
  }

  /** Finishes the steps in hand, and leaves the rest to another worker. */
  drain(): void {
    this.#asked.resolve({ kind: "handBack" });
  }

  /** Interrupts the steps in hand, and leaves the run to another worker. */
  abandon(): void {
    this.drain();
    this.#interrupted.resolve();
  }

  /** `given` is for a run that had no halt to lift, as after a crash. */
  async perform(openEnvironment: OpenEnvironment, given?: Resumption): Promise<void> {
    using lease = this.#lease;
    try {
      const resumption = (await this.#catchUp()) ?? given;
      if (entriesOf(lease.journal, "halt").some(isOpen)) return await lease.park();
      const crashes = crashesInARow(lease.journal);
      const shift = await lease.wait({ kind: "shift", budget: resumption?.budget });
      const stop =
        crashes >= MAX_CRASHES && this.#run.pooled
          ? halted("failed", `${crashes} workers in a row died or stalled on it. Find out why before you resume it.`)
          : await this.#work(openEnvironment, resumption?.message);
      await lease.end(shift, { outcome: "value", clock: lastClock(lease.journal) });
      await this.#record(stop);
    } catch (error) {
      if (!lease.lost.aborted) throw error;
    }
    // A run that was quit or taken over is no error of ours; one that cannot be written is.
    if (lease.lost.aborted && (await this.#stillOurs())) throw lease.lost.reason;
  }

  /** Ends what the last owner left open, and takes in the signals that came since. Gives what lifted a halt. */
  async #catchUp(): Promise<Resumption | undefined> {
    const clock = lastClock(this.#lease.journal);
    let resumption: Resumption | undefined;
    for (const entry of this.#lease.journal.filter(({ ending }) => !ending)) {
      const { kind } = entry.opening;
      if (kind !== "gate" && kind !== "halt") await this.#lease.end(entry, { outcome: "interrupted", clock });
      else if (entry.delivery) await this.#lease.end(entry, { outcome: "value", value: entry.delivery.value, clock });
      if (kind === "halt" && entry.delivery) resumption = decode(Resumption, entry.delivery.value);
      if (kind === "shift" && entry.delivery && this.#run.pooled) this.pause();
    }
    return resumption;
  }

  async #work(openEnvironment: OpenEnvironment, note?: string): Promise<Stop> {
    try {
      mkdirSync(this.#run.directory, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
      await using cleanup = new AsyncDisposableStack();
      const environment = await openEnvironment(this.#run.launch, (message) => this.#warn(message), cleanup);
      return await this.#runSteps(environment, note);
    } catch (error) {
      return halted("failed", messageOf(error));
    }
  }

  async #runSteps({ definition, config, tasks }: RunEnvironment, note: string | undefined): Promise<Stop> {
    const { id: runId, directory, launch } = this.#run;
    const { journal } = this.#lease;
    const warn = (message: string): void => this.#warn(message);
    const budget = { ...config.budget, ...definition.budget, ...launch.budget, ...raisedBudget(journal) };
    const steps = new Steps(this.#lease, new BudgetTracker(journal, budget, warn), warn);
    void this.#asked.promise.then((stop) => steps.stop(stop));
    void this.#interrupted.promise.then(() => steps.interrupt());

    const run = {
      runId,
      directory,
      cwd: launch.cwd,
      config,
      steps,
      limitsCost: Boolean(budget.maxCost),
      tasks,
      agents: this.agents,
      note,
      warn,
    };
    const root = { run, key: "", path: [], agentDefaults: {}, signal: new AbortController().signal };
    runWorkflow(root, definition, structuredClone(launch.inputs)).then(
      (conclusion) => steps.stop(stopAfter(conclusion, steps.latestFailures)),
      (error) => steps.stop(stopAfterError(error, steps.latestFailures, launch.source)),
    );
    const stop = await steps.stopped;
    await steps.settle();
    if (stop.kind === "wait") await steps.withdrawStaleQuestions();
    return stop;
  }

  async #record(stop: Stop): Promise<void> {
    if (stop.kind === "end") return this.#lease.finish(stop.result);
    if (stop.kind === "handBack") return this.#lease.handBack();
    if (stop.kind === "halt") await this.#lease.wait({ kind: "halt", ...stop.halt });
    return this.#lease.park();
  }

  async #stillOurs(): Promise<boolean> {
    const now = (await this.#run.database.get(this.#row.id))?.state;
    const then = this.#row.state;
    return now?.kind === "owned" && then.kind === "owned" && now.owner === then.owner;
  }

  #warn(message: string): void {
    if (!this.#warnings.has(message)) this.#onWarning(message);
    this.#warnings.add(message);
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

function raisedBudget(journal: readonly Entry[]): Budget {
  return Object.assign({}, ...entriesOf(journal, "shift").map(({ opening }) => opening.budget));
}

function crashesInARow(journal: readonly Entry[]): number {
  const sinceProgress = journal.slice(
    journal.findLastIndex(({ ending }) => ending && ending.outcome !== "interrupted") + 1,
  );
  return entriesOf(sinceProgress, "shift").length;
}
