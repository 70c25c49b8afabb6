// What `atomic workflow` and `atomic worker` share of their command lines.

import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { envSetting } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import type { PoolAddress } from "../runs/pool-store.ts";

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
export type SharedFlags = Parsed<typeof SHARED_OPTIONS>["values"];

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

export function poolAddressOf({ db, pool }: SharedFlags): PoolAddress | undefined {
  const url = db ?? envSetting("WORKFLOW_DB");
  return url === undefined ? undefined : { url, pool };
}

/** The options that a session is started with. A run's own model comes before the worker's. */
export function sessionArguments(flags: SharedFlags, model = flags.model): string[] {
  const switches = (["approve", "no-approve", "offline"] as const).filter((name) => flags[name]);
  return [
    "--no-session",
    ...switches.map((name) => `--${name}`),
    ...(flags.extension ?? []).flatMap((source) => ["--extension", source]),
    ...(model ? ["--model", model] : []),
  ];
}

export function positiveInteger(option: string, text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new UserError(`--${option} takes a whole number above 0, not "${text}".`);
}
