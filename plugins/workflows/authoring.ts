// What a workflow file imports, as `atomic-agent/workflows`. docs/workflows.md is the manual.

import type { TaskOptions as SessionOptions, TurnOptions, WorktreeChanges } from "atomic-agent/plugin";
import type { Static, TObject, TProperties, TSchema } from "typebox";

/** Limits on a whole run, checked before each step. 0 means no limit. */
export interface Budget {
  maxDurationMs?: number;
  /** Uncached input plus output. */
  maxTokens?: number;
  /** In US dollars. */
  maxCost?: number;
  warnAtPercent?: number;
}

export type Values<Fields extends TProperties> = Static<TObject<Fields>>;
type ValueOf<Schema, Otherwise> = Schema extends TSchema ? Static<Schema> : Otherwise;

/** How the agent of a task or a stage is set up. */
export interface AgentOptions<Schema extends TSchema | undefined = TSchema | undefined>
  extends Pick<
    SessionOptions,
    | "context"
    | "forkFromSessionFile"
    | "cwd"
    | "group"
    | "model"
    | "fallbackModels"
    | "thinkingLevel"
    | "tools"
    | "excludedTools"
    | "noTools"
    | "customTools"
    | "mcp"
  > {
  schema?: Schema;
  /** Work in a temporary git worktree, whose changes come back as a patch. */
  worktree?: boolean;
  /** Work in this git worktree, which is made from `baseBranch` if it is missing, and is kept. */
  gitWorktreeDir?: string;
  baseBranch?: string;
}

export type OutputOptions = Omit<TurnOptions, "signal">;

export type Previous = string | TaskResult | object | null;

export interface TaskOptions<Schema extends TSchema | undefined = TSchema | undefined>
  extends AgentOptions<Schema>,
    OutputOptions {
  prompt?: string;
  /** Stands for `prompt`. In the options of a chain or a parallel group, it fills `{task}`. */
  task?: string;
  /** Text, a result, other data, or a list of them. It fills `{previous}` in the prompt, or else is appended to it. */
  previous?: Previous;
}

export interface TaskResult<Structured = unknown> {
  name: string;
  stageName: string;
  text: string;
  /** Set when the task has a `schema`. */
  structured: Structured;
  sessionId: string;
  sessionFile?: string;
  model: string;
  /** The output file and the worktree's patch, where there are any. */
  artifacts: { kind: "output" | "patch"; path: string }[];
  changes?: WorktreeChanges;
}

export type TaskStep<Schema extends TSchema | undefined = TSchema | undefined> = TaskOptions<Schema> & { name: string };

export interface ParallelOptions<Schema extends TSchema | undefined = TSchema | undefined> extends TaskOptions<Schema> {
  concurrency?: number;
  /** Whether the first failure stops the others (the default), or is thrown once they have all ended. */
  failFast?: boolean;
}

export interface Stage<Reply = string> {
  readonly name: string;
  /** One more turn in the stage's session. */
  prompt(text: string, options?: OutputOptions): Promise<Reply>;
}

export interface ToolOptions {
  /** For each attempt. */
  timeoutMs?: number;
  retriesAllowed?: boolean;
  maxAttempts?: number;
  intervalMs?: number;
  backoffRate?: number;
  failureMode?: "throw" | "return";
}

export type ToolFunction<Value> = (call: { signal: AbortSignal }) => Value | Promise<Value>;

export type ToolOutcome<Value> = { attempts: number; cached: boolean } & (
  | { ok: true; value: Value }
  | { ok: false; error: { name: string; message: string } }
);

export type ExitStatus = "completed" | "skipped" | "cancelled" | "blocked" | "failed";

export interface ExitOptions<Outputs = Record<string, unknown>> {
  status?: ExitStatus;
  reason?: string;
  outputs?: Partial<Outputs>;
  /** With `failed` only: false makes the failure final. */
  resumable?: boolean;
}

export type ChildResult<Outputs> = { workflow: string; runId: string; status: ExitStatus; exitReason?: string } & (
  | { exited: false; outputs: Outputs }
  | { exited: true; outputs: Partial<Outputs> }
);

/** Questions for a person. The run waits for each answer, across restarts, and never asks twice. */
export interface Gates {
  input(prompt: string): Promise<string>;
  confirm(message: string): Promise<boolean>;
  select<Option extends string>(message: string, options: readonly Option[]): Promise<Option>;
  editor(initial?: string): Promise<string>;
}

export interface WorkflowContext<Inputs = Record<string, unknown>, Outputs = Record<string, unknown>> {
  readonly inputs: Inputs;
  /** The directory that the run was launched in. */
  readonly cwd: string;
  readonly runId: string;
  /** A folder for this run's own files. */
  readonly artifactsDir: string;
  readonly ui: Gates;
  task<Schema extends TSchema | undefined = undefined>(
    name: string,
    options: TaskOptions<Schema>,
  ): Promise<TaskResult<ValueOf<Schema, undefined>>>;
  chain(steps: readonly TaskStep[], options?: TaskOptions): Promise<TaskResult[]>;
  parallel<Schema extends TSchema | undefined = undefined>(
    steps: readonly TaskStep[],
    options?: ParallelOptions<Schema>,
  ): Promise<TaskResult<ValueOf<Schema, unknown>>[]>;
  stage<Schema extends TSchema | undefined = undefined>(
    name: string,
    options?: AgentOptions<Schema>,
  ): Stage<ValueOf<Schema, string>>;
  tool<Value>(
    name: string,
    args: unknown,
    fn: ToolFunction<Value>,
    options: ToolOptions & { failureMode: "return" },
  ): Promise<ToolOutcome<Value>>;
  tool<Value>(name: string, args: unknown, fn: ToolFunction<Value>, options?: ToolOptions): Promise<Value>;
  workflow<ChildInputs extends TProperties, ChildOutputs extends TProperties>(
    definition: Workflow<ChildInputs, ChildOutputs>,
    options?: { inputs?: Partial<Values<ChildInputs>>; stageName?: string },
  ): Promise<ChildResult<Values<ChildOutputs>>>;
  /** Ends this workflow from any depth. Catching what it throws does not undo that. */
  exit(options?: ExitOptions<Outputs>): never;
}

export interface WorkflowSpec<Inputs extends TProperties = TProperties, Outputs extends TProperties = TProperties> {
  /** The file's name by default. */
  name?: string;
  description?: string;
  inputs?: Inputs;
  outputs: Outputs;
  budget?: Budget;
  /** Names the inputs that give every task its `gitWorktreeDir` and `baseBranch`. */
  worktreeFromInputs?: { gitWorktreeDir: string; baseBranch?: string };
  run(ctx: WorkflowContext<Values<Inputs>, Values<Outputs>>): Values<Outputs> | Promise<Values<Outputs>>;
}

export interface Workflow<Inputs extends TProperties = TProperties, Outputs extends TProperties = TProperties>
  extends WorkflowSpec<Inputs, Outputs> {
  /** Tells a workflow from a file's other exports. */
  readonly kind: "atomic-workflow";
}

export function workflow<Inputs extends TProperties, Outputs extends TProperties>(
  spec: WorkflowSpec<Inputs, Outputs>,
): Workflow<Inputs, Outputs> {
  return { ...spec, kind: "atomic-workflow" };
}
