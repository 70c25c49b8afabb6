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

  list                        List the available workflows
  inputs <name>               Show a workflow's inputs and outputs
  run <name> [key=value ...]  Start a run and wait for it
  status [id]                 List runs, newest first, or show one run's steps
  resume <id>                 Continue a paused, crashed, blocked or failed run
  answer <id> <response>      Answer a run's open question
  pause <id>                  Stop a run until it is resumed
  quit <id>                   Cancel a run permanently

Options:
  --json              For list, inputs and status
  --limit <n>         How many runs status shows (100)
  --budget <key=n>    For run and resume: maxTokens, maxCost or maxDurationMs
  --message <text>    For resume: a message for the first agents to start
  --stage <id>        For answer: which question, if several are open
  --detach            For run and resume in a pool: print the id, and do not wait
${SHARED_HELP}

run and resume show progress on stderr, and print the outputs as JSON on stdout.
They exit 0 if the run completed, 3 if it is waiting for a person, and 1 otherwise.`;

export async function run(args: string[], host: SubcommandContext): Promise<number> {
  const { values: flags, positionals } = parseCommandLine("workflow", args, OPTIONS);
  const [name, ...words] = positionals;
  const stdout = await host.takeStdout();
  const print = (text: string): void => stdout.write(`${text}\n`);
  process.on("unhandledRejection", (error) => tell(`Unhandled promise rejection: ${messageOf(error)}`));
  try {
    if (flags.help || name === undefined || name === "help") {
      print(HELP);
      return 0;
    }
    const verb = VERBS.get(name);
    if (!verb)
      throw new UserError(`"${name}" is not a workflow command. To run it as a workflow: atomic workflow run ${name}`);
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
