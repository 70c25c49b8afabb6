// `atomic workflow`: workflows for scripts and CI.

import { getAgentDir, messageOf, type SubcommandContext, sanitize, UserError } from "atomic-agent/plugin";
import { parseAssignments, parseBudget } from "../catalog/assignments.ts";
import { runsDirectory } from "../catalog/config.ts";
import { describeWorkflow, describeWorkflows } from "../catalog/describe.ts";
import { fieldsOf } from "../catalog/fields.ts";
import type { Project } from "../execution/scope.ts";
import { describeStages, describeState, runLine } from "../runs/describe.ts";
import type { Run } from "../runs/run.ts";
import { LocalStore, type PoolStore } from "../runs/stores.ts";
import { type RunView, shortId } from "../runs/view.ts";
import { driveHere, watchInPool } from "./follow.ts";
import {
  openPool,
  type Parsed,
  parseCommandLine,
  positiveInteger,
  projectOpener,
  SHARED_HELP,
  SHARED_OPTIONS,
  tell,
} from "./shared.ts";

/** The run has stopped for a person: at a question, paused or blocked. */
const EXIT_WAITING = 3;

const OPTIONS = {
  ...SHARED_OPTIONS,
  json: { type: "boolean" },
  limit: { type: "string", default: "100" },
  budget: { type: "string", multiple: true },
  message: { type: "string" },
  stage: { type: "string" },
  detach: { type: "boolean" },
} as const;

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

interface Invocation {
  words: string[];
  flags: Parsed<typeof OPTIONS>["values"];
  store: LocalStore | PoolStore;
  openProject(cwd?: string, model?: string): Promise<Project>;
  print(text: string): void;
}

/** Each gives the exit code, unless that is 0. */
const VERBS = new Map<string, (invocation: Invocation) => Promise<unknown>>(
  Object.entries({ list, inputs, run: start, status, resume, answer, pause, interrupt: pause, quit }),
);

export async function run(args: string[], host: SubcommandContext): Promise<number> {
  const { values: flags, positionals } = parseCommandLine("workflow", args, OPTIONS);
  const [name = "help", ...words] = positionals;
  await using cleanup = new AsyncDisposableStack();
  const stdout = cleanup.adopt(await host.takeStdout(), (taken) => taken.flush());
  const print = (text: string): void => stdout.write(`${text}\n`);
  process.on("unhandledRejection", (error) => tell(`Unhandled promise rejection: ${messageOf(error)}`));
  if (flags.help || name === "help") {
    print(HELP);
    return 0;
  }
  const verb = VERBS.get(name);
  if (!verb) {
    throw new UserError(`"${name}" is not a workflow command. To run it as a workflow: atomic workflow run ${name}`);
  }
  const store = (await openPool(flags, cleanup)) ?? cleanup.use(new LocalStore(runsDirectory(getAgentDir()), tell));
  const openProject: Invocation["openProject"] = (cwd = process.cwd(), model) =>
    projectOpener(host, flags)({ cwd, model }, cleanup);
  return Number((await verb({ words, flags, store, openProject, print })) ?? 0);
}

async function list(invocation: Invocation): Promise<void> {
  const { catalog } = await invocation.openProject();
  const records = catalog.workflows.map(({ name, scope, source, definition: { description, inputs } }) => {
    return { name, description, scope, source, inputs: fieldsOf(inputs) };
  });
  show(invocation, records, describeWorkflows(catalog));
  for (const remark of catalog.remarks) tell(remark);
}

async function inputs(invocation: Invocation): Promise<void> {
  const listed = (await invocation.openProject()).catalog.get(only(invocation, "the name of a workflow"));
  show(invocation, fieldsOf(listed.definition.inputs), describeWorkflow(listed));
}

async function start(invocation: Invocation): Promise<number> {
  const { words, flags, store } = invocation;
  const name = first(invocation, "the name of a workflow");
  if (flags.detach && store instanceof LocalStore) {
    throw new UserError("--detach hands the run to a worker pool, so it needs --db.");
  }
  const project = await invocation.openProject();
  const { catalog } = project;
  const given = parseAssignments(catalog.get(name).definition, words.slice(1));
  const launch = catalog.launchOf(name, given, { budget: parseBudget(flags.budget), model: flags.model });
  for (const problem of catalog.problems) tell(problem);
  const started = await store.create(launch);
  tell(`Started ${launch.name}, run ${started.id}`);
  return started.pooled ? leaveToPool(invocation, started) : conclude(invocation, await driveHere(started, project));
}

async function resume(invocation: Invocation): Promise<number> {
  const { flags } = invocation;
  const found = await findRun(invocation);
  const view = await found.view();
  if (view.status === "completed") return conclude(invocation, view);
  const resumption = { message: flags.message, budget: parseBudget(flags.budget) };
  if (found.pooled || view.ended) {
    await found.release(resumption);
    return leaveToPool(invocation, found);
  }
  const project = await invocation.openProject(found.launch.cwd, flags.model ?? found.launch.model);
  // Before the run is touched, so that a forgotten --approve leaves it as it was.
  project.catalog.definitionFor(found.launch, () => {});
  await found.release(resumption);
  return conclude(invocation, await driveHere(found, project, resumption));
}

async function status(invocation: Invocation): Promise<void> {
  if (invocation.words.length > 0) {
    const view = await (await findRun(invocation)).view();
    return show(invocation, view, describeStages(view));
  }
  const views = await invocation.store.list(positiveInteger("limit", invocation.flags.limit));
  const brief = views.map((view) => ({ ...view, stages: view.stages.map(({ value: _, ...stage }) => stage) }));
  show(invocation, brief, views.map(runLine).join("\n") || "There are no runs.");
}

async function answer(invocation: Invocation): Promise<void> {
  const found = await invocation.store.find(first(invocation, "the id of a run"));
  const response = invocation.words.slice(1);
  if (response.length === 0) {
    throw new UserError(`Give the response after the id.\n${describeState(await found.view())}`);
  }
  const ready = await found.answer(response.join(" "), invocation.flags.stage);
  tell(ready && !found.pooled ? `Answered. Continue with: atomic workflow resume ${shortId(found.id)}` : "Answered.");
}

async function pause(invocation: Invocation): Promise<void> {
  await (await findRun(invocation)).pause();
  tell("The run is being paused.");
}

async function quit(invocation: Invocation): Promise<void> {
  await (await findRun(invocation)).quit();
  tell("The run is cancelled.");
}

async function leaveToPool(invocation: Invocation, pooledRun: Run): Promise<number> {
  if (!invocation.flags.detach) return conclude(invocation, await watchInPool(pooledRun));
  invocation.print(pooledRun.id);
  return 0;
}

function conclude({ print, store }: Invocation, view: RunView): number {
  const { status, outputs, ended } = view;
  if (outputs) print(JSON.stringify(outputs, null, 2));
  tell(describeState(view));
  const target = `${shortId(view.id)}${store instanceof LocalStore ? "" : " --db <url>"}`;
  if (status === "awaiting_input") tell(`Answer with: atomic workflow answer ${target} <response>`);
  else if (!ended) tell(`Continue with: atomic workflow resume ${target}`);
  if (status === "completed") return 0;
  return ended || status === "failed" ? 1 : EXIT_WAITING;
}

function show({ flags, print }: Invocation, data: unknown, text: string): void {
  print(flags.json ? JSON.stringify(data, null, 2) : sanitize(text));
}

function findRun(invocation: Invocation): Promise<Run> {
  return invocation.store.find(only(invocation, "the id of a run"));
}

function first({ words: [word] }: Invocation, what: string): string {
  if (word === undefined) throw new UserError(`Give ${what}. See: atomic workflow --help`);
  return word;
}

function only(invocation: Invocation, what: string): string {
  const [, extra] = invocation.words;
  if (extra === undefined) return first(invocation, what);
  throw new UserError(`Unexpected argument "${extra}". Give only ${what}. See: atomic workflow --help`);
}
