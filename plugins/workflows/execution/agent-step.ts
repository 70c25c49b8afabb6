// `ctx.task` and `ctx.stage`: turns of an agent, each one step.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isJsonObject, Limiter } from "atomic-agent/internal";
import { resolvePath, type TaskOptions as SessionOptions, UserError, type WorktreeChoice } from "atomic-agent/plugin";
import type { AgentOptions, Stage, TaskOptions, TaskResult } from "../authoring.ts";
import { normalizeName } from "../catalog/definition.ts";
import type { OpeningOf } from "../engine/records.ts";
import { AgentSettings, checkOptions, SessionSettings } from "./options.ts";
import { fingerprint } from "./replay.ts";
import { labelIn, type Scope } from "./scope.ts";
import type { Attempt } from "./steps.ts";
import { Interruption } from "./stops.ts";

const SLUG_LENGTH = 40;
const TAKING_OVER =
  "Your work on the request below was cut short. See what is already done, then finish it and answer in full.";
const MAY_HAVE_MOVED = "You may now be on another machine, so check that your edits are there.";

interface Turn {
  name: string;
  prompt: string;
  options: TaskOptions;
  /** A stage's earlier turns. */
  earlier?: { session: string; prompts: readonly string[] };
}

export async function runTask(
  scope: Scope,
  name: string,
  options: TaskOptions = {},
  task?: string,
): Promise<TaskResult> {
  checkCall(scope, "task", name, options);
  const earlier = "previous" in options ? textOfPrevious(options.previous) : undefined;
  const prompt = fill(options.prompt ?? options.task ?? "", earlier, task);
  return (await runTurn(scope, { name, prompt, options })).result;
}

/** Gives the stage's `prompt`, whose turns run one after the other. */
export function openStage(scope: Scope, name: string, options: AgentOptions): Stage<unknown>["prompt"] {
  checkCall(scope, "stage", name, options);
  const queue = new Limiter(1);
  let earlier: Turn["earlier"];
  return (prompt, output) =>
    queue.run(async () => {
      checkCall(scope, "stage", name, { ...output, prompt });
      const { result, session } = await runTurn(scope, { name, prompt, options: { ...options, ...output }, earlier });
      earlier = { session, prompts: [...(earlier?.prompts ?? []), prompt] };
      return options.schema ? result.structured : result.text;
    });
}

function checkCall(scope: Scope, kind: "task" | "stage", name: unknown, options: object): void {
  if (typeof name !== "string" || !name) throw new UserError(`A ${kind} has no name. Give it one, such as "review".`);
  checkOptions(scope, `The ${kind} "${labelIn(scope, name)}"`, AgentSettings, options);
}

/** In one pass, so that what is filled in is not searched for placeholders in its turn. */
function fill(template: string, earlier: string | undefined, task: string | undefined): string {
  const filled = template.replace(/\{(previous|task)\}/g, (mark, key) => (key === "task" ? task : earlier) ?? mark);
  return earlier && !template.includes("{previous}") ? `${filled}\n\n${earlier}` : filled;
}

/** Nothing, as in the first round of a loop, is no text. Data, such as a `structured` value, is given as JSON. */
function textOfPrevious(previous: unknown): string {
  if (previous === undefined || previous === null) return "";
  if (typeof previous === "string") return previous;
  if (isResult(previous)) return previous.text;
  if (!Array.isArray(previous)) return JSON.stringify(previous, null, 2);
  return previous
    .map((item) => (isResult(item) ? `## ${item.name}\n\n${item.text}` : textOfPrevious(item)))
    .join("\n\n");
}

function isResult(value: unknown): value is Pick<TaskResult, "name" | "text"> {
  return isJsonObject(value) && typeof value.name === "string" && typeof value.text === "string";
}

async function runTurn(scope: Scope, turn: Turn): Promise<{ result: TaskResult; session: string }> {
  const { name, prompt, earlier } = turn;
  const label = labelIn(scope, name);
  if (!prompt.trim()) throw new UserError(`The task "${label}" has no prompt. Give it one.`);
  const key = { name: fingerprint(scope.key, "task", name), print: fingerprint(prompt) };
  const setup = setupOf(turn);
  const { opening, value } = await scope.steps.run<OpeningOf<"task">>(
    { kind: "task", ...key, label, setup, session: earlier?.session ?? newSession(label) },
    scope.signal,
    (attempt) => perform(scope, turn, attempt),
    (saved) => (saved.setup ?? setup) === setup && (!earlier || saved.session === earlier.session),
  );
  // It is what `perform` returned, now or in an earlier execution.
  return { result: value as TaskResult, session: opening.session };
}

/** What decides the meaning of a prompt: "Review this" is another request with another file to read. */
function setupOf({ options, earlier }: Turn): string {
  const { reads, output, cwd, schema, worktree, gitWorktreeDir, forkFromSessionFile } = options;
  return fingerprint(earlier?.prompts ?? [], reads, output, cwd, schema, worktree, gitWorktreeDir, forkFromSessionFile);
}

function newSession(label: string): string {
  const slug = normalizeName(label.replaceAll("/", " ")).slice(0, SLUG_LENGTH) || "task";
  return `sessions/${slug}-${crypto.randomUUID().slice(0, 8)}.jsonl`;
}

async function perform(scope: Scope, turn: Turn, attempt: Attempt<OpeningOf<"task">>): Promise<TaskResult> {
  const { run, steps, resumption, agents } = scope;
  const { name, options } = turn;
  const sessionFile = join(run.directory, attempt.opening.session);
  const begun = existsSync(sessionFile);
  if (turn.earlier && !begun) {
    throw new UserError(
      `The stage's earlier turns are not at ${sessionFile}. Every worker must reach the runs folder.`,
    );
  }
  const note = resumption.message && `The user resumed this workflow, saying: ${resumption.message}`;
  const takingOver = attempt.repeated && begun ? [TAKING_OVER, run.pooled && MAY_HAVE_MOVED] : [];
  const prompt = [...takingOver, turn.prompt, note].filter(Boolean).join("\n\n");

  const task = await scope.tasks.open(sessionOptions(scope, attempt.opening.label, options, sessionFile));
  agents?.set(sessionFile, task);
  try {
    if (!options.worktree) await steps.edits?.watch(task.cwd);
    await using meter = steps.budget.meter(task);
    const { reads, output, outputMode, maxOutput } = options;
    const signal = AbortSignal.any([attempt.signal, meter.unpriced]);
    const outcome = await task.prompt(prompt, { reads, output, outputMode, maxOutput, signal });
    if (outcome.status === "aborted") throw meter.unpriced.reason ?? new Interruption("The task was stopped.");
    if (outcome.status === "failed") throw new UserError(outcome.error);

    const { text, structured, outputFile } = outcome;
    const { sessionId, model } = task;
    const changes = await task.close();
    const artifacts: TaskResult["artifacts"] = [];
    if (outputFile) artifacts.push({ kind: "output", path: outputFile });
    if (changes) artifacts.push({ kind: "patch", path: changes.patchFile });
    return { name, stageName: name, text, structured, sessionId, sessionFile, model, artifacts, changes };
  } finally {
    if (!attempt.signal.aborted) resumption.message = undefined;
    agents?.delete(sessionFile);
    await task.close().finally(() => {
      if (!options.worktree) steps.edits?.include(task.changedFiles);
      for (const warning of task.warnings) steps.warn(warning);
    });
  }
}

function sessionOptions(
  { run, agentDefaults }: Scope,
  name: string,
  own: TaskOptions,
  sessionFile: string,
): SessionOptions {
  const options = { ...(own.worktree ? {} : agentDefaults), ...own };
  return {
    ...SessionSettings.parse(options),
    name,
    sessionFile,
    customTools: options.customTools,
    cwd: resolvePath(options.cwd ?? ".", run.launch.cwd),
    schema: options.schema && { ...options.schema },
    worktree: worktreeOf(run, options, basename(sessionFile, ".jsonl")),
    group: options.group ?? `workflow:${run.id}`,
  };
}

function worktreeOf(run: Scope["run"], options: AgentOptions, name: string): WorktreeChoice | undefined {
  const { worktree, gitWorktreeDir: path, baseBranch } = options;
  if (worktree && path) throw new UserError("Give a task either worktree or gitWorktreeDir, not both.");
  if (worktree) return { kind: "temporary", name, patchDir: join(run.directory, "patches") };
  return path ? { kind: "reusable", path: resolvePath(path, run.launch.cwd), baseBranch } : undefined;
}
