import type { Task } from "atomic-agent/plugin";
import type { LeaseTerms } from "../engine/lease.ts";
import type { Resumption } from "../engine/records.ts";
import type { Run } from "../runs/run.ts";
import type { RunView } from "../runs/view.ts";
import { Execution, type OpenEnvironment } from "./execution.ts";

const TERMS: LeaseTerms = { durationMs: 30_000, pollMs: 100 };

export interface RunnerOptions {
  openEnvironment: OpenEnvironment;
  warn(message: string): void;
  resumption?: Resumption;
}

/** Executes a local run in this process, for as long as it has anything to do. */
export class LocalRunner {
  /** The run as it is left. */
  readonly done: Promise<RunView>;
  #execution: Execution | undefined;
  #pause: { reason?: string } | undefined;

  constructor(run: Run, options: RunnerOptions) {
    this.done = this.#drive(run, options);
  }

  /** Undefined until the run has been claimed. */
  view(): RunView | undefined {
    return this.#execution?.view();
  }

  agentOf(sessionFile: string): Task | undefined {
    return this.#execution?.agents.get(sessionFile);
  }

  pause(reason?: string): void {
    this.#pause = { reason };
    this.#execution?.pause(reason);
  }

  async #drive(run: Run, { openEnvironment, warn, resumption }: RunnerOptions): Promise<RunView> {
    // It is due again at once if an answer came just as it was being parked.
    for (let claim = await run.database.claim(TERMS); claim; claim = await run.database.claim(TERMS)) {
      this.#execution = new Execution(run, claim, warn);
      if (this.#pause) this.#execution.pause(this.#pause.reason);
      await this.#execution.perform(openEnvironment, resumption);
    }
    return run.view();
  }
}
