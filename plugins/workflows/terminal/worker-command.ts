// `atomic worker`: takes a pool's runs as they come due, until it is told to stop.

import { plural } from "atomic-agent/internal";
import { messageOf, type SubcommandContext, sanitizeLine, UserError } from "atomic-agent/plugin";
import type { Lease, LeaseTerms } from "../engine/lease.ts";
import { Execution, type OpenProject } from "../execution/execution.ts";
import { describeStatus } from "../runs/describe.ts";
import type { Run } from "../runs/run.ts";
import type { PoolStore } from "../runs/stores.ts";
import { shortId } from "../runs/view.ts";
import {
  onStopRequests,
  openPool,
  parseCommandLine,
  positiveInteger,
  projectOpener,
  SHARED_HELP,
  SHARED_OPTIONS,
  tell,
} from "./shared.ts";

const FIRST_IDLE_MS = 50;
const LONGEST_IDLE_MS = 1_000;
const SIGNAL_POLL_MS = 1_000;

const OPTIONS = {
  ...SHARED_OPTIONS,
  slots: { type: "string", default: "4" },
  lease: { type: "string", default: "30" },
} as const;

const HELP = `Usage: atomic worker start --db <url> [options]

  --slots <n>         How many runs to work on at once (4)
  --lease <seconds>   Delay before another worker takes over, if this one dies (30)
${SHARED_HELP}

SIGTERM or Ctrl+C finishes the current steps and releases the runs. A second signal interrupts those steps.
`;

export async function run(args: string[], host: SubcommandContext): Promise<number> {
  const { values: flags, positionals } = parseCommandLine("worker", args, OPTIONS);
  if (flags.help) {
    process.stdout.write(HELP);
    return 0;
  }
  const slots = positiveInteger("slots", flags.slots);
  const terms = { durationMs: positiveInteger("lease", flags.lease) * 1_000, pollMs: SIGNAL_POLL_MS };
  await using cleanup = new AsyncDisposableStack();
  const store = positionals.join(" ") === "start" && (await openPool(flags, cleanup));
  if (!store) throw new UserError("Use: atomic worker start --db <url>");

  const worker = new Worker(store, terms, projectOpener(host, flags));
  onStopRequests(
    () => worker.drain(),
    () => worker.abandon(),
  );
  // One workflow's forgotten promise must not take down the others that are running here.
  process.on("unhandledRejection", (error) => log(`Unhandled promise rejection: ${messageOf(error)}`));
  log(`Working for the pool "${flags.pool}" with ${plural(slots, "slot")}.`);
  await worker.work(slots);
  return 0;
}

class Worker {
  private readonly executions = new Map<Execution, Promise<void>>();
  private isStopping = false;
  private isCutOff = false;

  constructor(
    private readonly store: PoolStore,
    private readonly terms: LeaseTerms,
    private readonly openProject: OpenProject,
  ) {}

  async work(slots: number): Promise<void> {
    let idleMs = FIRST_IDLE_MS;
    while (!this.isStopping) {
      if (this.executions.size >= slots) await Promise.race(this.executions.values());
      else if (await this.takeRun()) idleMs = FIRST_IDLE_MS;
      else {
        // At random, so that workers which started together do not ask together.
        await Bun.sleep(idleMs * (0.5 + Math.random() / 2));
        idleMs = Math.min(idleMs * 2, LONGEST_IDLE_MS);
      }
    }
    await Promise.all(this.executions.values());
  }

  /** Takes no more runs, and hands back those that it has once their steps in hand are done. */
  drain(): void {
    log("Finishing the current steps. A second signal interrupts them.");
    this.isStopping = true;
    for (const { steps } of this.executions.keys()) steps.stop({ kind: "handBack" });
  }

  abandon(): void {
    for (const { steps } of this.executions.keys()) steps.interrupt({ kind: "handBack" });
  }

  private async takeRun(): Promise<boolean> {
    try {
      const claim = await this.store.database.claimFairly(this.terms);
      if (this.isCutOff) log("The database is reachable again.");
      this.isCutOff = false;
      if (claim) this.begin(this.store.runOf(claim.row), claim.lease);
      return claim !== undefined;
    } catch (error) {
      if (!this.isCutOff) log(`Cannot claim runs right now: ${messageOf(error) || "the database is unreachable."}`);
      this.isCutOff = true;
      return false;
    }
  }

  private begin(run: Run, lease: Lease): void {
    const report = (message: string): void => log(`${shortId(run.id)} ${run.launch.name}: ${message}`);
    const execution = new Execution(run, lease, report);
    if (this.isStopping) execution.steps.stop({ kind: "handBack" });
    report("taken");
    const performed = execution
      .perform(this.openProject)
      .then(() => run.view())
      .then(({ status, reason }) => report([describeStatus(status), reason].filter(Boolean).join(". ")))
      .catch((error) => report(`given up. ${messageOf(error)}`))
      .finally(() => this.executions.delete(execution));
    this.executions.set(execution, performed);
  }
}

function log(message: string): void {
  tell(`${new Date().toISOString()} ${sanitizeLine(message)}`);
}
