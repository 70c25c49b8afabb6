// `atomic workflow`: workflows for scripts and CI.

import { getAgentDir, messageOf, type SubcommandContext, UserError } from "atomic-agent/plugin";
import { runsDirectory } from "./catalog/config.ts";
import { LocalStore } from "./runs/local-store.ts";
import { PoolStore } from "./runs/pool-store.ts";
import { parseCommandLine, poolAddressOf, SHARED_HELP, sessionArguments } from "./terminal/options.ts";
import { tell } from "./terminal/progress.ts";
import { Project } from "./terminal/project.ts";
import { OPTIONS, VERBS } from "./terminal/verbs.ts";

const HELP = `Usage: atomic workflow <verb> [options]

  list                        The workflows that can be run here
  inputs <name>               What one takes and gives
  run <name> [key=value ...]  Start one, and wait for it
  status [id]                 The runs, newest first, or one run's steps
  resume <id>                 Go on with a paused, crashed, blocked or failed run
  answer <id> <response>      Answer the question that a run waits at
  pause <id>                  Stop a run until it is resumed
  quit <id>                   Cancel a run for good

Options:
  --json              For list, inputs and status
  --limit <n>         How many runs status shows (100)
  --budget <key=n>    For run and resume: maxTokens, maxCost or maxDurationMs
  --message <text>    For resume: something to tell the agents that go on
  --stage <id>        For answer: which question, where several are open
  --detach            For run and resume in a pool: print the id, and do not wait
${SHARED_HELP}

run and resume show progress on stderr, and print the outputs as JSON on stdout.
They exit 0 if the run completed, 3 if it waits for somebody, and 1 otherwise.`;

export async function run(args: string[], host: SubcommandContext): Promise<number> {
  const { values: flags, positionals } = parseCommandLine("workflow", args, OPTIONS);
  const [name, ...words] = positionals;
  const stdout = await host.takeStdout();
  const print = (text: string): void => stdout.write(`${text}\n`);
  process.on("unhandledRejection", (error) => tell(`Something failed that nothing awaited: ${messageOf(error)}`));
  try {
    if (flags.help || name === undefined || name === "help") {
      print(HELP);
      return 0;
    }
    const verb = VERBS.get(name);
    if (!verb) throw new UserError(`"${name}" is no verb of atomic workflow. To run it: atomic workflow run ${name}`);
    const root = runsDirectory(getAgentDir());
    const address = poolAddressOf(flags);
    await using store = address ? await PoolStore.open(address, root) : new LocalStore(root, tell);
    const openProject = (cwd: string, model?: string): Promise<Project> =>
      Project.open(host, cwd, sessionArguments(flags, model));
    return await verb({ words, flags, store, pooled: address !== undefined, openProject, print });
  } finally {
    await stdout.flush();
  }
}
