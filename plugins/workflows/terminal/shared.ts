// What `atomic workflow` and `atomic worker` share.

import { existsSync } from "node:fs";
import { constants } from "node:os";
import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { envSetting } from "atomic-agent/internal";
import { getAgentDir, messageOf, type SubcommandContext, sanitize, UserError } from "atomic-agent/plugin";
import { Catalog, type ImportedFiles } from "../catalog/catalog.ts";
import { runsDirectory } from "../catalog/config.ts";
import { connect } from "../engine/connect.ts";
import type { OpenProject } from "../execution/execution.ts";
import { PoolStore } from "../runs/stores.ts";

export const SHARED_OPTIONS = {
  db: { type: "string" },
  pool: { type: "string", default: "default" },
  model: { type: "string" },
  approve: { type: "boolean", short: "a" },
  "no-approve": { type: "boolean" },
  offline: { type: "boolean" },
  extension: { type: "string", short: "e", multiple: true },
  help: { type: "boolean", short: "h" },
} as const;

export const SHARED_HELP = `  --db <url>          A pool's database: postgres://... or sqlite:<file>. Also ATOMIC_WORKFLOW_DB
  --pool <name>       The pool in that database (default: "default")
  --model <pattern>   The model for tasks that do not specify one
  -a, --approve       Trust the project's own workflows and settings
  -e <source>         Load an extension`;

export type Parsed<Options extends ParseArgsOptionsConfig> = ReturnType<
  typeof parseArgs<{ options: Options; allowPositionals: true }>
>;
type SharedFlags = Parsed<typeof SHARED_OPTIONS>["values"];

export function parseCommandLine<const Options extends ParseArgsOptionsConfig>(
  command: string,
  args: string[],
  options: Options,
): Parsed<Options> {
  try {
    // The parser would read the main command's `-na` as two letters.
    return parseArgs({
      args: args.map((arg) => (arg === "-na" ? "--no-approve" : arg)),
      options,
      allowPositionals: true,
    });
  } catch (error) {
    const [cause] = messageOf(error).split(". ", 1);
    throw new UserError(`${cause}. Put -- before text that starts with a dash, or see: atomic ${command} --help`);
  }
}

/** Undefined if no database is named. */
export async function openPool(flags: SharedFlags, cleanup: AsyncDisposableStack): Promise<PoolStore | undefined> {
  const url = flags.db ?? envSetting("WORKFLOW_DB");
  if (url === undefined) return undefined;
  return new PoolStore(cleanup.use(await connect(url, flags.pool)), runsDirectory(getAgentDir()));
}

/**
 * Outside a chat, a run's tasks are the children of a session that is made for the purpose and never prompted. It has
 * the settings and the trust of the run's directory as they are then. A run's own model comes before the option.
 */
export function projectOpener(host: SubcommandContext, flags: SharedFlags): OpenProject {
  const imported: ImportedFiles = new Map();
  const switches = (["approve", "no-approve", "offline"] as const).flatMap((name) => (flags[name] ? `--${name}` : []));
  const extensions = (flags.extension ?? []).flatMap((source) => ["--extension", source]);
  return async ({ cwd, model = flags.model }, cleanup) => {
    if (!existsSync(cwd)) {
      throw new UserError(`The run's directory, ${cwd}, is not on this machine. Check it out there.`);
    }
    const args = ["--no-session", ...switches, ...extensions, ...(model ? ["--model", model] : [])];
    const { pi, ctx } = cleanup.use(await host.startSession({ cwd, args }));
    return { catalog: await Catalog.load(pi, imported), tasks: ctx.tasks };
  };
}

/** Answers each request to stop with the next of `responses`, and the one after the last by exiting. */
export function onStopRequests(...responses: (() => unknown)[]): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    const exit = (): never => process.exit(128 + constants.signals[signal]);
    process.on(signal, () => (responses.shift() ?? exit)());
  }
}

export function tell(text: string): void {
  process.stderr.write(`${sanitize(text)}\n`);
}

export function positiveInteger(option: string, text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new UserError(`--${option} takes a whole number above 0, not "${text}".`);
}
