// Runs one workflow's code, the run's own or a child's, with the `ctx` that it sees.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "atomic-agent/plugin";
import type { AgentOptions, ChildResult, ExitOptions, Gates, Workflow, WorkflowContext } from "../authoring.ts";
import { parseWorkflow } from "../catalog/definition.ts";
import { checkInputs, checkOutputs } from "../catalog/fields.ts";
import type { Question, Values } from "../engine/records.ts";
import { openStage, runTask } from "./agent-step.ts";
import { runChain, runParallel } from "./groups.ts";
import { checkOptions, ExitSettings } from "./options.ts";
import { fingerprint } from "./replay.ts";
import { labelIn, type Scope } from "./scope.ts";
import { shield } from "./stops.ts";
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
  const context = {
    inputs,
    exit,
    cwd: scope.run.launch.cwd,
    runId: scope.run.id,
    get artifactsDir() {
      const directory = join(scope.run.directory, "artifacts", scope.key);
      mkdirSync(directory, { recursive: true });
      return directory;
    },
    ui: gatesOf(scope),
    task: shield((name: string, options?: object) => runTask(scope, name, options)),
    chain: shield(runChain.bind(null, scope)),
    parallel: shield(runParallel.bind(null, scope)),
    tool: shield(runTool.bind(null, scope)),
    workflow: shield(runChild.bind(null, scope, new Map())),
    stage: (name: string, options: AgentOptions = {}) => ({ name, prompt: shield(openStage(scope, name, options)) }),
  };
  // The precise result types follow from the schemas, which every value has been checked against.
  return context as WorkflowContext;
}

function gatesOf(scope: Scope): Gates {
  const ask = (question: Question): Promise<unknown> => {
    // The whole question is its name, so that an approval never passes to a different one.
    const key = { name: fingerprint(scope.key, "gate", question), print: "" };
    return scope.steps.ask({ kind: "gate", ...key, label: labelIn(scope, question.type), question }, scope.signal);
  };
  return {
    input: shield(async (prompt) => String(await ask({ type: "input", prompt: String(prompt) }))),
    confirm: shield(async (message) => (await ask({ type: "confirm", prompt: String(message) })) === true),
    editor: shield(async (initial = "") =>
      String(await ask({ type: "editor", prompt: "Edit the text.", initial: String(initial) })),
    ),
    select: shield(async (message, options) => {
      if (!options?.length) throw new UserError(`ctx.ui.select("${message}") has no options. Give at least one.`);
      const answer = await ask({ type: "select", prompt: String(message), options: options.map(String) });
      const chosen = options.find((option) => String(option) === answer);
      if (chosen === undefined) throw new UserError(`The stored answer to "${message}" is none of its options.`);
      return chosen;
    }),
  };
}

/** A child runs inline: its steps go in the parent's journal, and count against the parent's budget. */
async function runChild(
  scope: Scope,
  counts: Map<string, number>,
  child: unknown,
  options: { inputs?: Values; stageName?: string } = {},
): Promise<ChildResult<Values>> {
  const definition = parseWorkflow(child, "The first argument of ctx.workflow");
  const name = options.stageName ?? definition.name ?? "workflow";
  const { maxDepth } = scope.catalog.config;
  if (scope.path.length >= maxDepth) {
    throw new UserError(`"${labelIn(scope, name)}" nests workflows more than ${maxDepth} deep. Raise maxDepth.`);
  }
  const inputs = checkInputs({ ...definition, name }, options.inputs ?? {});
  const identity = fingerprint(scope.key, name, inputs);
  const count = counts.get(identity) ?? 0;
  counts.set(identity, count + 1);

  const key = fingerprint(identity, count);
  const inner = { ...scope, key, path: [...scope.path, name] };
  const { status, exited, outputs = {}, reason: exitReason } = await runWorkflow(inner, definition, inputs);
  return { workflow: definition.name ?? name, runId: `${scope.run.id}/${key}`, status, exited, outputs, exitReason };
}
