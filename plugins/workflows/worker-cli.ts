// `atomic worker`: one machine's part in a pool.

import { plural } from "atomic-agent/internal";
import { getAgentDir, messageOf, type SubcommandContext, sanitizeLine, UserError } from "atomic-agent/plugin";
import type { ImportedFiles } from "./catalog/catalog.ts";
import { runsDirectory } from "./catalog/config.ts";
import type { OpenEnvironment } from "./execution/execution.ts";
import { Worker } from "./execution/worker.ts";
import { PoolStore } from "./runs/pool-store.ts";
import {
  parseCommandLine,
  poolAddressOf,
  positiveInteger,
  SHARED_HELP,
  SHARED_OPTIONS,
  type SharedFlags,
  sessionArguments,
} from "./terminal/options.ts";
import { tell } from "./terminal/progress.ts";
import { Project } from "./terminal/project.ts";
import { onStopRequests } from "./terminal/signals.ts";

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
  const address = poolAddressOf(flags);
  if (positionals.join(" ") !== "start" || !address) throw new UserError("Use: atomic worker start --db <url>");
  const slots = positiveInteger("slots", flags.slots);
  const leaseMs = positiveInteger("lease", flags.lease) * 1_000;

  await using store = await PoolStore.open(address, runsDirectory(getAgentDir()));
  const worker = new Worker({ store, slots, leaseMs, log, openEnvironment: environments(host, flags) });
  onStopRequests(
    () => {
      log("Finishing the current steps. A second signal interrupts them.");
      worker.drain();
    },
    () => worker.abandon(),
  );
  // One workflow's forgotten promise must not take down the others that are running here.
  process.on("unhandledRejection", (error) => log(`Unhandled promise rejection: ${messageOf(error)}`));
  log(`Working for the pool "${address.pool}" with ${plural(slots, "slot")}.`);
  await worker.work();
  return 0;
}

/** Each run gets a session of its own, with the settings and the trust of its directory as they are then. */
function environments(host: SubcommandContext, flags: SharedFlags): OpenEnvironment {
  const imported: ImportedFiles = new Map();
  return async (launch, warn, cleanup) => {
    const project = cleanup.use(await Project.open(host, launch.cwd, sessionArguments(flags, launch.model), imported));
    return project.environmentFor(launch, warn);
  };
}

function log(message: string): void {
  tell(`${new Date().toISOString()} ${sanitizeLine(message)}`);
}
