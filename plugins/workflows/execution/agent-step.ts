// `ctx.task` and `ctx.stage`: turns of an agent, each one step.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isJsonObject } from "atomic-agent/internal";
import {
  resolvePath,
  type TaskOptions as SessionOptions,
  type Task,
  type TurnOptions,
  UserError,
  type WorktreeChoice,
} from "atomic-agent/plugin";
import type { AgentOptions, Stage, TaskOptions, TaskResult } from "../authoring.ts";
import { normalizeName } from "../catalog/names.ts";
import type { Opening } from "../engine/records.ts";
import { AgentSettings, checkOptions } from "./options.ts";
import { fingerprint } from "./replay.ts";
import { labelIn, type Scope } from "./scope.ts";
import type { Attempt } from "./steps.ts";
import { Interruption } from "./stops.ts";

const SLUG_LENGTH = 40;
const TAKING_OVER =
  "Your work on the request below was cut short. See what is already done, then finish it and answer in full.";

type TaskOpening = Extract<Opening, { kind: "task" }>;

interface Turn {
  name: string;
  prompt: string;
  options: TaskOptions;
  /** The session of a stage's earlier turns. */
  session?: string;
  /** The prompts of a stage's earlier turns. */
  history?: readonly string[];
}

export async function runTask(scope: Scope, name: string, options: TaskOptions, task?: string): Promise<TaskResult> {
  checkCall(scope, "task", name, options);
  const earlier = "previous" in options ? textOfPrevious(options.previous) : undefined;
  const prompt = fill(options.prompt ?? options.task ?? "", earlier, task);
  return (await runTurn(scope, { name, prompt, options })).result;
}

export function openStage(scope: Scope, name: string, options: AgentOptions): Stage<unknown> {
  checkCall(scope, "stage", name, options);
  let session: string | undefined;
  let history: string[] = [];
  let queue: Promise<unknown> = Promise.resolve();
  return {
    name,
    prompt(prompt, output) {
      const takeTurn = async (): Promise<unknown> => {
        checkCall(scope, "stage", name, { ...output, prompt });
        const turn = await runTurn(scope, { name, prompt, options: { ...options, ...output }, session, history });
        session = turn.session;
        history = [...history, prompt];
        return options.schema ? turn.result.structured : turn.result.text;
      };
      const reply = queue.then(takeTurn, takeTurn);
      queue = reply;
      return reply;
    },
  };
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

async function runTurn(scope: Scope, turn: Turn): Promise<{ result: TaskResult; session?: string }> {
  const label = labelIn(scope, turn.name);
  if (!turn.prompt.trim()) throw new UserError(`The task "${label}" has no prompt. Give it one.`);
  const key = { name: fingerprint(scope.key, "task", turn.name), print: fingerprint(turn.prompt) };
  const setup = setupOf(turn);
  const { opening, value } = await scope.run.steps.run<TaskOpening>(
    {
      ...key,
      accepts: (saved) =>
        saved.kind === "task" && (saved.setup ?? setup) === setup && (turn.session ?? saved.session) === saved.session,
      open: (earlier) => ({
        kind: "task",
        ...key,
        label,
        setup,
        session: turn.session ?? sessionOf(earlier) ?? newSession(label),
      }),
      run: (attempt) => perform(scope, turn, attempt),
    },
    scope.signal,
  );
  // It is what `perform` returned, now or in an earlier execution.
  return { result: value as TaskResult, session: sessionOf(opening) };
}

/** What decides the meaning of a prompt: "Review this" is another request with another file to read. */
function setupOf({ options, history = [] }: Turn): string {
  const { reads, output, cwd, schema, worktree, gitWorktreeDir, forkFromSessionFile } = options;
  return fingerprint(history, reads, output, cwd, schema, worktree, gitWorktreeDir, forkFromSessionFile);
}

function sessionOf(opening: Opening | undefined): string | undefined {
  return opening?.kind === "task" ? opening.session : undefined;
}

function newSession(label: string): string {
  const slug = normalizeName(label.replaceAll("/", " ")).slice(0, SLUG_LENGTH) || "task";
  return `sessions/${slug}-${crypto.randomUUID().slice(0, 8)}.jsonl`;
}

async function perform(scope: Scope, turn: Turn, attempt: Attempt<TaskOpening>): Promise<TaskResult> {
  const { run } = scope;
  const sessionFile = join(run.directory, attempt.opening.session);
  const begun = existsSync(sessionFile);
  if (turn.session && !begun) {
    throw new UserError(
      `The stage's earlier turns are not at ${sessionFile}. Every worker must reach the runs folder.`,
    );
  }
  const note = run.note && `The user resumed this workflow, saying: ${run.note}`;
  const prompt = [attempt.repeated && begun && TAKING_OVER, turn.prompt, note].filter(Boolean).join("\n\n");
  const { reads, output, outputMode, maxOutput } = turn.options;

  const task = await run.tasks.open(sessionOptions(scope, attempt.opening.label, turn.options, sessionFile));
  run.agents.set(sessionFile, task);
  const unpriced = new AbortController();
  const checkPrice = (): void => {
    if (!run.limitsCost || task.isPriceKnown) return;
    const remedy = 'Give it a "cost" in models.json, or resume with maxCost=0.';
    unpriced.abort(new UserError(`maxCost cannot be enforced: the price of ${task.model} is unknown. ${remedy}`));
  };
  // A fallback may bring another model at any time.
  task.subscribe(checkPrice);
  try {
    checkPrice();
    unpriced.signal.throwIfAborted();
    const signal = AbortSignal.any([attempt.signal, unpriced.signal]);
    return await converse(task, turn.name, prompt, { reads, output, outputMode, maxOutput, signal });
  } catch (error) {
    throw unpriced.signal.reason ?? error;
  } finally {
    if (!attempt.signal.aborted) run.note = undefined;
    run.agents.delete(sessionFile);
    attempt.spent = {
      tokens: task.usage.input + task.usage.cacheWrite + task.usage.output,
      cost: task.usage.cost.total,
    };
    await task.close().finally(() => {
      for (const warning of task.warnings) run.warn(warning);
    });
  }
}

async function converse(task: Task, name: string, prompt: string, options: TurnOptions): Promise<TaskResult> {
  const outcome = await task.prompt(prompt, options);
  if (outcome.status === "aborted") throw new Interruption("The task was stopped.");
  if (outcome.status === "failed") throw new UserError(outcome.error);
  const changes = await task.close();
  const artifacts: TaskResult["artifacts"] = [];
  if (outcome.outputFile) artifacts.push({ kind: "output", path: outcome.outputFile });
  if (changes) artifacts.push({ kind: "patch", path: changes.patchFile });
  const { sessionId, sessionFile, model } = task;
  const { text, structured } = outcome;
  return { name, stageName: name, text, structured, sessionId, sessionFile, model, artifacts, changes };
}

function sessionOptions(scope: Scope, name: string, own: TaskOptions, sessionFile: string): SessionOptions {
  const options = { ...(own.worktree ? {} : scope.agentDefaults), ...own };
  return {
    name,
    sessionFile,
    context: options.context,
    forkFromSessionFile: options.forkFromSessionFile,
    model: options.model,
    fallbackModels: options.fallbackModels,
    thinkingLevel: options.thinkingLevel,
    tools: options.tools,
    excludedTools: options.excludedTools,
    noTools: options.noTools,
    customTools: options.customTools,
    mcp: options.mcp,
    cwd: resolvePath(options.cwd ?? ".", scope.run.cwd),
    schema: options.schema && { ...options.schema },
    worktree: worktreeOf(scope, options, basename(sessionFile, ".jsonl")),
    group: options.group ?? `workflow:${scope.run.runId}`,
    supervised: false,
  };
}

function worktreeOf({ run }: Scope, options: AgentOptions, name: string): WorktreeChoice | undefined {
  const { worktree, gitWorktreeDir, baseBranch } = options;
  if (worktree && gitWorktreeDir) throw new UserError("Give a task either worktree or gitWorktreeDir, not both.");
  if (worktree) return { kind: "temporary", name, patchDir: join(run.directory, "patches") };
  return gitWorktreeDir ? { kind: "reusable", path: resolvePath(gitWorktreeDir, run.cwd), baseBranch } : undefined;
}
