// `/workflow` and `/workflows`.

import { type AutocompleteItem, type ExtensionContext, UserError } from "atomic-agent/plugin";
import { parseAssignments, parseResumption, splitAssignments } from "../catalog/assignments.ts";
import { describeWorkflow, describeWorkflows } from "../catalog/describe.ts";
import { describeRun, describeStages, describeState, findStage, runLine } from "../runs/describe.ts";
import type { Run } from "../runs/run.ts";
import type { RunView } from "../runs/view.ts";
import { browseRuns, monitorRun, openStage } from "./monitor.ts";
import { askMissingInputs, askOpenQuestions } from "./questions.ts";
import type { SessionRuns } from "./session-runs.ts";

const HISTORY_LENGTH = 50;
const RUN_ID = /^[0-9a-f]{8}[0-9a-f-]*$/i;

export interface Chat {
  ctx: ExtensionContext;
  runs: SessionRuns;
}

type Verb = (chat: Chat, rest: string) => Promise<unknown>;

const pause: Verb = async ({ runs }, id) => runs.pause(await runs.find(id));

const VERBS = new Map(
  Object.entries<Verb>({
    list: (chat) => list(chat, false),
    reload: (chat) => list(chat, true),
    inputs: async (chat, name) => chat.ctx.ui.notify(describeWorkflow((await chat.runs.catalog()).get(name))),
    run: launch,
    status: async (chat, id) => (id ? showStatus(chat, await chat.runs.find(id)) : listRuns(chat)),
    connect,
    attach: onRun(attach),
    answer: onRun(answer),
    pause,
    interrupt: pause,
    quit,
    resume: onRun(async (chat, run, rest) => conclude(chat, await chat.runs.resume(run, parseResumption(rest)))),
  }),
);

export async function runCommand(chat: Chat, line: string): Promise<void> {
  const [word, rest] = firstWord(line);
  const verb = VERBS.get(word.toLowerCase() || "list");
  await (verb ? verb(chat, rest) : launch(chat, line));
}

export async function complete(runs: SessionRuns, prefix: string): Promise<AutocompleteItem[]> {
  if (/\s/.test(prefix)) return [];
  const { workflows } = await runs.catalog();
  const items = [
    ...workflows.map(({ name, definition }) => ({ value: name, label: name, description: definition.description })),
    ...VERBS.keys().map((verb) => ({ value: verb, label: verb })),
  ];
  return items.filter(({ value }) => value.startsWith(prefix.toLowerCase()));
}

export async function showHistory(chat: Chat): Promise<void> {
  const views = chat.ctx.mode === "tui" ? await chat.runs.store.list(HISTORY_LENGTH) : [];
  await (views.length > 0 ? browseRuns(chat.runs, chat.ctx.ui, views) : listRuns(chat));
}

/** With no id it shows this session's run, or else a list to choose from. */
export async function connect(chat: Chat, id: string): Promise<void> {
  const { runs, ctx } = chat;
  if (!id && runs.current.length === 0) return showHistory(chat);
  if (!id && runs.current.length > 1 && ctx.mode === "tui") return browseRuns(runs, ctx.ui, runs.current);
  const run = await runs.find(id);
  await (ctx.mode === "tui" ? monitorRun(runs, ctx.ui, run) : showStatus(chat, run));
}

async function list(chat: Chat, reload: boolean): Promise<void> {
  const catalog = await chat.runs.catalog({ reload });
  chat.ctx.ui.notify(describeWorkflows(catalog));
  for (const remark of catalog.remarks) chat.runs.pi.warn(remark);
}

async function listRuns(chat: Chat): Promise<void> {
  const views = await chat.runs.store.list(HISTORY_LENGTH);
  chat.ctx.ui.notify(views.map(runLine).join("\n") || "No runs yet. /workflow lists the available workflows.");
}

async function launch(chat: Chat, line: string): Promise<void> {
  const { runs, ctx } = chat;
  const [name, rest] = firstWord(line);
  const catalog = await runs.catalog();
  const { definition } = catalog.get(name);
  const given = parseAssignments(definition, splitAssignments(rest));
  const inputs = ctx.hasUI ? await askMissingInputs(ctx.ui, definition, given) : given;
  if (inputs) conclude(chat, await runs.start(catalog.launchOf(name, inputs)));
}

async function showStatus(chat: Chat, run: Run): Promise<void> {
  chat.ctx.ui.notify(describeStages(await run.view()));
}

async function quit(chat: Chat, id: string): Promise<void> {
  const run = await chat.runs.find(id);
  const followed = chat.runs.liveView(run.id) !== undefined;
  await chat.runs.quit(run);
  // A run that this session follows leaves a notice of its own.
  if (!followed) chat.ctx.ui.notify(describeState(await run.view()));
}

async function attach({ runs, ctx }: Chat, run: Run, reference: string): Promise<void> {
  const view = await run.view();
  const tasks = view.stages.filter(({ kind }) => kind === "task");
  const stage = reference
    ? findStage(view, reference)
    : (tasks.find(({ status }) => status === "running") ?? tasks.at(-1));
  if (!stage) throw new UserError("The run has started no agent yet.");
  await openStage(runs, ctx.ui, run, stage);
}

async function answer({ runs, ctx }: Chat, run: Run, response: string): Promise<void> {
  if (response) return runs.answer(run, response);
  await askOpenQuestions(ctx.ui, await run.view(), (given, id) => runs.answer(run, given, id));
}

/** With nobody at the screen the run has been waited for, and anything but its completion fails the command. */
function conclude(chat: Chat, view: RunView): void {
  if (!chat.ctx.hasUI && view.status !== "completed") throw new UserError(describeRun(view));
  if (view.status !== "running") chat.ctx.ui.notify(describeRun(view));
}

/** A verb that takes a run's id, which may be left out, and then other words. */
function onRun(act: (chat: Chat, run: Run, rest: string) => Promise<unknown>): Verb {
  return async (chat, line) => {
    const [word, rest] = firstWord(line);
    const named = RUN_ID.test(word);
    return act(chat, await chat.runs.find(named ? word : ""), named ? rest : line);
  };
}

function firstWord(line: string): [word: string, rest: string] {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
  return [word, rest];
}
