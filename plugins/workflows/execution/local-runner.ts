import type { LeaseTerms } from "../engine/lease.ts";
import type { Resumption } from "../engine/records.ts";
import type { Run } from "../runs/run.ts";
import type { RunView } from "../runs/view.ts";
import { Execution, type OpenProject } from "./execution.ts";

const TERMS: LeaseTerms = { durationMs: 30_000, pollMs: 100 };
/** How often a parked run is looked at, since its question may be answered from another terminal. */
const PARKED_POLL_MS = 250;

interface RunnerOptions {
  openProject: OpenProject;
  warn(message: string): void;
  resumption?: Resumption;
  /** Puts the run's questions to the user, until `settled` aborts. Without it, a question ends the runner. */
  ask?(view: RunView, settled: AbortSignal): void;
}

/** Executes a local run in this process, for as long as it has anything to do. */
export class LocalRunner {
  /** The run as it is left. */
  readonly done: Promise<RunView>;
  /** The run as it is now. Undefined until it has been claimed. */
  view: () => RunView | undefined = () => undefined;
  private execution: Execution | undefined;
  private paused: { reason?: string } | undefined;

  constructor(
    private readonly run: Run,
    options: RunnerOptions,
  ) {
    this.done = this.drive(options);
  }

  /** One that waits for an answer is left waiting. */
  pause(reason?: string): Promise<RunView> {
    this.paused = { reason };
    this.execution?.pause(reason);
    return this.done;
  }

  private async drive({ openProject, warn, resumption, ask }: RunnerOptions): Promise<RunView> {
    const { run } = this;
    // It is due again at once if an answer came just as it was being parked.
    for (let claim = await run.database.claim(TERMS); claim; claim = await run.database.claim(TERMS)) {
      const execution = new Execution(run, claim.lease, warn);
      this.execution = execution;
      this.view = () => execution.view();
      if (this.paused) execution.pause(this.paused.reason);
      await execution.perform(openProject, resumption);
    }
    const view = await run.view();
    if (!ask || this.paused || view.status !== "awaiting_input" || view.live) return view;

    const settled = new AbortController();
    this.view = () => view;
    ask(view, settled.signal);
    while (!this.paused && (await run.isParked())) await Bun.sleep(PARKED_POLL_MS);
    settled.abort();
    return this.paused ? view : this.drive({ openProject, warn, ask });
  }
}
