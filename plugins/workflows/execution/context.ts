// Runs one workflow's code, the run's own or a child's, with the `ctx` that it sees.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "atomic-agent/plugin";
import type {
  AgentOptions,
  ChildResult,
  ExitOptions,
  ParallelOptions,
  TaskOptions,
  TaskStep,
  ToolFunction,
  ToolOptions,
  Workflow,
  WorkflowContext,
} from "../authoring.ts";
import { parseWorkflow } from "../catalog/definition.ts";
import { checkInputs, checkOutputs } from "../catalog/fields.ts";
import type { Values } from "../engine/records.ts";
import { openStage, runTask } from "./agent-step.ts";
import { gatesOf } from "./gates.ts";
import { runChain, runParallel } from "./groups.ts";
import { checkOptions, ExitSettings } from "./options.ts";
import { fingerprint } from "./replay.ts";
import { labelIn, type Scope } from "./scope.ts";
import { shielded } from "./shield.ts";
import { runTool } from "./tool-step.ts";

const BLOCKED_STATUSES = ["blocked", "needs_human", "incomplete", "active", "auth_blocked"];
const REASON_OUTPUTS = ["summary", "remaining_work", "result"];

/** How a workflow's code ended, if it did not throw. */
export type WorkflowOutcome = ExitSettings & { exited: boolean };

export async function runWorkflow(outer: Scope, definition: Workflow, inputs: Values): Promise<WorkflowOutcome> {
  const ended = new AbortController();
  const signal = AbortSignal.any([outer.signal, ended.signal]);
  const scope = { ...outer, signal, agentDefaults: agentDefaultsOf(definition, inputs) ?? outer.agentDefaults };
  const exited = Promise.withResolvers<WorkflowOutcome>();

  const exit = (options: ExitOptions = {}): never => {
    const settings = checkOptions(scope, "ctx.exit", ExitSettings, options);
    const outputs = checkOutputs(definition, settings.outputs ?? {}, { partial: true });
    exited.resolve({ ...settings, outputs, exited: true });
    ended.abort();
    throw new Error("The workflow has exited.");
  };
  const returned = Promise.try(() => definition.run(contextOf(scope, inputs, exit)));
  try {
    return await Promise.race([exited.promise, returned.then((outputs) => conclude(definition, outputs))]);
  } finally {
    ended.abort();
  }
}

function conclude(definition: Workflow, returned: unknown): WorkflowOutcome {
  const outputs = checkOutputs(definition, returned ?? {}, { partial: false });
  const blocked = BLOCKED_STATUSES.some((status) => status === outputs.status);
  if (!blocked && outputs.status !== "failed") return { status: "completed", outputs, exited: false };
  const reason = REASON_OUTPUTS.map((key) => outputs[key]).find((value) => typeof value === "string" && value !== "");
  return { status: blocked ? "blocked" : "failed", reason: reason?.toString(), outputs, exited: false };
}

function agentDefaultsOf({ worktreeFromInputs: names }: Workflow, inputs: Values): AgentOptions | undefined {
  const textOf = (name: string | undefined): string | undefined => String(inputs[name ?? ""] ?? "") || undefined;
  const gitWorktreeDir = textOf(names?.gitWorktreeDir);
  return gitWorktreeDir ? { gitWorktreeDir, baseBranch: textOf(names?.baseBranch) } : undefined;
}

function contextOf(scope: Scope, inputs: Values, exit: WorkflowContext["exit"]): WorkflowContext {
  const childCounts = new Map<string, number>();
  const context = {
    inputs,
    exit,
    cwd: scope.run.cwd,
    runId: scope.run.runId,
    get artifactsDir() {
      const directory = join(scope.run.directory, "artifacts", scope.key);
      mkdirSync(directory, { recursive: true });
      return directory;
    },
    ui: gatesOf(scope),
    task: (name: string, options: TaskOptions = {}) => shielded(() => runTask(scope, name, options)),
    chain: (steps: TaskStep[], options: TaskOptions = {}) => shielded(() => runChain(scope, steps, options)),
    parallel: (steps: TaskStep[], options: ParallelOptions = {}) => shielded(() => runParallel(scope, steps, options)),
    tool: (name: string, args: unknown, fn: ToolFunction<unknown>, options?: ToolOptions) =>
      shielded(() => runTool(scope, { name, args, fn, options })),
    workflow: (child: unknown, options: ChildOptions = {}) =>
      shielded(() => runChild(scope, childCounts, child, options)),
    stage(name: string, options: AgentOptions = {}) {
      const stage = openStage(scope, name, options);
      return { name, prompt: (...turn: Parameters<typeof stage.prompt>) => shielded(() => stage.prompt(...turn)) };
    },
  };
  // The precise result types follow from the schemas, which every value has been checked against.
  return context as WorkflowContext;
}

interface ChildOptions {
  inputs?: Values;
  stageName?: string;
}

/** A child runs inline: its steps go in the parent's journal, and count against the parent's budget. */
async function runChild(
  scope: Scope,
  counts: Map<string, number>,
  child: unknown,
  options: ChildOptions,
): Promise<ChildResult<Values>> {
  const definition = parseWorkflow(child, "The first argument of ctx.workflow");
  const name = options.stageName ?? definition.name ?? "workflow";
  const { maxDepth } = scope.run.config;
  if (scope.path.length >= maxDepth) {
    throw new UserError(`"${labelIn(scope, name)}" nests workflows more than ${maxDepth} deep. Raise maxDepth.`);
  }
  const inputs = checkInputs({ ...definition, name }, options.inputs ?? {});
  const identity = fingerprint(scope.key, name, inputs);
  const count = counts.get(identity) ?? 0;
  counts.set(identity, count + 1);

  const key = fingerprint(identity, count);
  const { status, exited, outputs, reason } = await runWorkflow(
    { ...scope, key, path: [...scope.path, name] },
    definition,
    inputs,
  );
  const runId = `${scope.run.runId}/${key}`;
  return { workflow: definition.name ?? name, runId, status, exited, outputs: outputs ?? {}, exitReason: reason };
}
