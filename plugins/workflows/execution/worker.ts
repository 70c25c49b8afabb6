import { messageOf } from "atomic-agent/plugin";
import type { Claim } from "../engine/database.ts";
import type { LeaseTerms } from "../engine/lease.ts";
import { describeStatus } from "../runs/describe.ts";
import type { PoolStore } from "../runs/pool-store.ts";
import { shortId } from "../runs/view.ts";
import { Execution, type OpenEnvironment } from "./execution.ts";

const FIRST_IDLE_MS = 50;
const LONGEST_IDLE_MS = 1_000;
const SIGNAL_POLL_MS = 1_000;

export interface WorkerOptions {
  store: PoolStore;
  /** How many runs it works on at once. */
  slots: number;
  leaseMs: number;
  openEnvironment: OpenEnvironment;
  log(message: string): void;
}

/** Takes a pool's runs as they come due, until it is told to stop. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #terms: LeaseTerms;
  readonly #executions = new Map<Execution, Promise<void>>();
  #stopping = false;
  #troubled = false;

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.#terms = { durationMs: options.leaseMs, pollMs: SIGNAL_POLL_MS };
  }

  async work(): Promise<void> {
    let idleMs = FIRST_IDLE_MS;
    while (!this.#stopping) {
      if (this.#executions.size >= this.#options.slots) await Promise.race(this.#executions.values());
      else if (await this.#takeRun()) idleMs = FIRST_IDLE_MS;
      else {
        // At random, so that workers which started together do not ask together.
        await Bun.sleep(idleMs * (0.5 + Math.random() / 2));
        idleMs = Math.min(idleMs * 2, LONGEST_IDLE_MS);
      }
    }
    await Promise.all(this.#executions.values());
  }

  /** Takes no more runs, and hands back those that it has once their steps in hand are done. */
  drain(): void {
    this.#stopping = true;
    for (const execution of this.#executions.keys()) execution.drain();
  }

  /** Hands its runs back at once. */
  abandon(): void {
    this.#stopping = true;
    for (const execution of this.#executions.keys()) execution.abandon();
  }

  async #takeRun(): Promise<boolean> {
    const { store, log } = this.#options;
    try {
      const claim = await store.database.claimFairly(this.#terms);
      if (this.#troubled) log("The database is reachable again.");
      this.#troubled = false;
      if (claim) this.#begin(claim);
      return claim !== undefined;
    } catch (error) {
      if (!this.#troubled) log(`Cannot claim runs right now: ${messageOf(error) || "the database is unreachable."}`);
      this.#troubled = true;
      return false;
    }
  }

  #begin(claim: Claim): void {
    const { store, openEnvironment } = this.#options;
    const run = store.runOf(claim.row);
    const log = (message: string): void => this.#options.log(`${shortId(run.id)} ${run.launch.name}: ${message}`);
    const execution = new Execution(run, claim, log);
    if (this.#stopping) execution.drain();
    const perform = async (): Promise<void> => {
      log("taken");
      await execution.perform(openEnvironment);
      const { status, reason } = await run.view();
      log([describeStatus(status), reason].filter(Boolean).join(". "));
    };
    const performed = perform()
      .catch((error) => log(`given up. ${messageOf(error)}`))
      .finally(() => this.#executions.delete(execution));
    this.#executions.set(execution, performed);
  }
}
