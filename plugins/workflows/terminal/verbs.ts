// What each verb of `atomic workflow` does. Each gives the exit code.

import { sanitize, UserError } from "atomic-agent/plugin";
import { parseAssignments } from "../catalog/assignments.ts";
import { describeWorkflow, describeWorkflows } from "../catalog/describe.ts";
import { fieldsOf } from "../catalog/fields.ts";
import { describeRun, describeState, runLine, stageLine } from "../runs/describe.ts";
import { parseBudget } from "../runs/resumption.ts";
import type { Run } from "../runs/run.ts";
import type { RunStore } from "../runs/store.ts";
import { type RunView, shortId } from "../runs/view.ts";
import { driveHere, watchInPool } from "./follow.ts";
import { type Parsed, positiveInteger, SHARED_OPTIONS } from "./options.ts";
import { tell } from "./progress.ts";
import type { Project } from "./project.ts";

/** The run has stopped for a person: at a question, paused or blocked. */
const EXIT_WAITING = 3;

export const OPTIONS = {
  ...SHARED_OPTIONS,
  json: { type: "boolean" },
  limit: { type: "string", default: "100" },
  budget: { type: "string", multiple: true },
  message: { type: "string" },
  stage: { type: "string" },
  detach: { type: "boolean" },
} as const;

export interface Invocation {
  words: string[];
  flags: Parsed<typeof OPTIONS>["values"];
  store: RunStore;
  pooled: boolean;
  openProject(cwd: string, model?: string): Promise<Project>;
  print(text: string): void;
}

export const VERBS = new Map<string, (invocation: Invocation) => Promise<number>>(
  Object.entries({ list, inputs, run, status, resume, answer, pause, interrupt: pause, quit }),
);

async function list(invocation: Invocation): Promise<number> {
  await using project = await invocation.openProject(process.cwd());
  const { workflows, remarks } = project.catalog;
  const records = workflows.map(({ name, scope, source, definition: { description, inputs } }) => {
    return { name, description, scope, source, inputs: fieldsOf(inputs) };
  });
  show(invocation, records, describeWorkflows(project.catalog));
  for (const remark of remarks) tell(remark);
  return 0;
}

async function inputs(invocation: Invocation): Promise<number> {
  await using project = await invocation.openProject(process.cwd());
  const listed = project.catalog.get(only(invocation, "the name of a workflow"));
  show(invocation, fieldsOf(listed.definition.inputs), describeWorkflow(listed));
  return 0;
}

async function run(invocation: Invocation): Promise<number> {
  const { words, flags, store, pooled } = invocation;
  const name = first(invocation, "the name of a workflow");
  if (flags.detach && !pooled) throw new UserError("--detach hands the run to a worker pool, so it needs --db.");
  await using project = await invocation.openProject(process.cwd());
  const { catalog } = project;
  const given = parseAssignments(catalog.get(name).definition, words.slice(1));
  const launch = catalog.launchOf(name, given, { budget: parseBudget(flags.budget ?? []), model: flags.model });
  for (const problem of catalog.problems) tell(problem);
  const started = await store.create(launch);
  tell(`Started ${launch.name}, run ${started.id}`);
  return pooled ? leaveToPool(invocation, started) : conclude(invocation, await driveHere(started, project));
}

async function resume(invocation: Invocation): Promise<number> {
  const { flags } = invocation;
  const found = await findRun(invocation);
  const view = await found.view();
  if (view.status === "completed") return conclude(invocation, view);
  const resumption = { message: flags.message, budget: parseBudget(flags.budget ?? []) };
  if (found.pooled || view.ended) {
    await found.release(resumption);
    return leaveToPool(invocation, found);
  }
  await using project = await invocation.openProject(found.launch.cwd, flags.model ?? found.launch.model);
  // Before the run is touched, so that a forgotten --approve leaves it as it was.
  project.environmentFor(found.launch, () => {});
  await found.release(resumption);
  return conclude(invocation, await driveHere(found, project, resumption));
}

async function status(invocation: Invocation): Promise<number> {
  if (invocation.words.length > 0) {
    const view = await (await findRun(invocation)).view();
    show(invocation, view, [describeRun(view), ...view.stages.map(stageLine)].join("\n"));
    return 0;
  }
  const views = await invocation.store.list(positiveInteger("limit", invocation.flags.limit));
  const brief = views.map((view) => ({ ...view, stages: view.stages.map(({ value: _, ...stage }) => stage) }));
  show(invocation, brief, views.map(runLine).join("\n") || "There are no runs.");
  return 0;
}

async function answer(invocation: Invocation): Promise<number> {
  const found = await invocation.store.find(first(invocation, "the id of a run"));
  const response = invocation.words.slice(1);
  if (response.length === 0) {
    throw new UserError(`Give the response after the id.\n${describeState(await found.view())}`);
  }
  const ready = await found.answer(response.join(" "), invocation.flags.stage);
  tell(ready && !found.pooled ? `Answered. Continue with: atomic workflow resume ${shortId(found.id)}` : "Answered.");
  return 0;
}

async function pause(invocation: Invocation): Promise<number> {
  await (await findRun(invocation)).pause();
  tell("The run is being paused.");
  return 0;
}

async function quit(invocation: Invocation): Promise<number> {
  await (await findRun(invocation)).quit();
  tell("The run is cancelled.");
  return 0;
}

async function leaveToPool(invocation: Invocation, pooledRun: Run): Promise<number> {
  if (!invocation.flags.detach) return conclude(invocation, await watchInPool(pooledRun));
  invocation.print(pooledRun.id);
  return 0;
}

function conclude({ print, pooled }: Invocation, view: RunView): number {
  const { status, outputs, ended } = view;
  if (outputs) print(JSON.stringify(outputs, null, 2));
  tell(describeState(view));
  const target = `${shortId(view.id)}${pooled ? " --db <url>" : ""}`;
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
