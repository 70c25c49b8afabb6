import type { Task } from "atomic-agent/plugin";
import { LocalRunner, type RunnerOptions } from "../execution/local-runner.ts";
import type { Run } from "../runs/run.ts";
import type { RunView } from "../runs/view.ts";

/** How often a parked run is looked at, since its question may be answered from another terminal. */
const PARKED_POLL_MS = 250;

/** Puts a parked run's questions to the user, until `settled` aborts. */
export type Ask = (view: RunView, settled: AbortSignal) => void;

/** A run that a chat has set going. Where there is somebody to `ask`, it is seen through its questions. */
export class FollowedRun {
  /** The run as it is left. */
  readonly done: Promise<RunView>;
  readonly #run: Run;
  #drive: LocalRunner;
  #parked: RunView | undefined;
  #dropped = false;

  constructor(run: Run, options: RunnerOptions, ask: Ask | undefined) {
    this.#run = run;
    this.#drive = new LocalRunner(run, options);
    this.done = ask ? this.#follow({ ...options, resumption: undefined }, ask) : this.#drive.done;
  }

  view(): RunView | undefined {
    return this.#parked ?? this.#drive.view();
  }

  agentOf(sessionFile: string): Task | undefined {
    return this.#drive.agentOf(sessionFile);
  }

  /** Pauses it. One that waits for an answer is left waiting. */
  drop(reason?: string): Promise<RunView> {
    this.#dropped = true;
    this.#drive.pause(reason);
    return this.done;
  }

  async #follow(options: RunnerOptions, ask: Ask): Promise<RunView> {
    let view = await this.#drive.done;
    while (view.status === "awaiting_input" && !view.live && (await this.#waitParked(view, ask))) {
      this.#drive = new LocalRunner(this.#run, options);
      view = await this.#drive.done;
    }
    return view;
  }

  /** False if it was dropped meanwhile. */
  async #waitParked(view: RunView, ask: Ask): Promise<boolean> {
    const settled = new AbortController();
    this.#parked = view;
    if (!this.#dropped) ask(view, settled.signal);
    while (!this.#dropped && (await this.#run.isParked())) await Bun.sleep(PARKED_POLL_MS);
    this.#parked = undefined;
    settled.abort();
    return !this.#dropped;
  }
}
