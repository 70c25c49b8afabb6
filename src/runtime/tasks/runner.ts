// The one runner behind subagents, workflow tasks and any extension's `ctx.tasks`.

import { UserError } from "../../platform/errors.ts";
import { canonicalPath, isDirectory, isInside, resolvePath } from "../../platform/paths.ts";
import { DEFAULT_TOOL_NAMES } from "../../tools/builtin-tools.ts";
import type { AgentSession } from "../agent/agent-session.ts";
import type { AnyToolDefinition } from "../extensions/api/tools.ts";
import type { Extension } from "../extensions/extension.ts";
import type { Skill } from "../resources/skills.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { Task, TaskOptions, Tasks, TurnOptions, WorktreeChanges } from "./api.ts";
import { openChildLog, startingBranch } from "./child-log.ts";
import { ChildTask } from "./child-task.ts";
import { type ModelPlan, planModels } from "./model-plan.ts";
import { StructuredOutput } from "./structured-output.ts";
import { missingTools } from "./tool-choice.ts";
import { checkTurn } from "./turn-files.ts";
import { UsageTracker } from "./usage-tracker.ts";
import { ReusableWorktree } from "./worktrees/reusable.ts";
import { TemporaryWorktree } from "./worktrees/temporary.ts";

export interface ChildSpec extends ModelPlan {
  options: TaskOptions;
  cwd: string;
  sessionManager: SessionManager;
  /** To go in the prompt whole. */
  skills: readonly Skill[];
  /** The tools that only this child has. */
  ownTools: readonly AnyToolDefinition[];
}

type CreateChild = (spec: ChildSpec) => Promise<AgentSession>;

interface Worktree {
  readonly cwd: string;
  enter(): Promise<void>;
  leave(warn: (message: string) => void): Promise<WorktreeChanges | undefined>;
}

/** A task's options, checked and resolved. */
interface Plan {
  cwd: string;
  filesDir: string;
  worktree: Worktree | undefined;
  models: ModelPlan;
  skills: Skill[];
  warnings: string[];
  /** The changed files that its temporary worktree would lack. */
  uncommitted: string[];
}

export class TaskRunner implements Tasks {
  readonly #parent: AgentSession;
  readonly #createChild: CreateChild;

  constructor(parent: AgentSession, createChild: CreateChild) {
    this.#createChild = createChild;
    this.#parent = parent;
  }

  async check(options: TaskOptions, turn: TurnOptions = {}): Promise<void> {
    const { filesDir, uncommitted } = await this.#plan(options);
    if (uncommitted.length > 0) {
      throw new UserError(
        `A worktree needs a clean checkout, since it would lack the changes to ${uncommitted.join(", ")}. Commit or stash them.`,
      );
    }
    startingBranch(this.#parent.sessionManager, options);
    checkTurn(turn, filesDir);
  }

  async open(options: TaskOptions): Promise<Task> {
    const plan = await this.#plan(options);
    if (plan.uncommitted.length > 0) {
      plan.warnings.push(`A worktree starts from HEAD, so it lacks the changes to ${plan.uncommitted.join(", ")}.`);
    }
    await plan.worktree?.enter();
    let log: SessionManager | undefined;
    try {
      log = openChildLog(this.#parent.sessionManager, options, plan.cwd);
      return await this.#start(options, plan, log);
    } catch (error) {
      log?.close();
      await plan.worktree?.leave((warning) => plan.warnings.push(warning));
      throw error;
    }
  }

  async #plan(options: TaskOptions): Promise<Plan> {
    const origin = this.#directoryOf(options);
    const warnings: string[] = [];
    const models = planModels(this.#parent, options, warnings);
    const skills = (options.skills ?? []).flatMap((name) => {
      const skill = this.#parent.resourceLoader.current.skills.find((candidate) => candidate.name === name);
      if (!skill) warnings.push(`There is no skill "${name}", so the task runs without it.`);
      return skill ?? [];
    });
    const choice = options.worktree;
    const temporary = choice?.kind === "temporary" ? await TemporaryWorktree.plan(origin, choice) : undefined;
    const reusable = choice?.kind === "reusable" ? await ReusableWorktree.plan(origin, choice) : undefined;
    const worktree = temporary ?? reusable;
    const uncommitted = (await temporary?.uncommittedFiles()) ?? [];
    const cwd = worktree?.cwd ?? origin;
    return { cwd, filesDir: reusable?.cwd ?? origin, worktree, models, skills, warnings, uncommitted };
  }

  #directoryOf({ cwd = ".", confined }: TaskOptions): string {
    const { cwd: home, extensionHost } = this.#parent;
    const directory = resolvePath(cwd, home);
    if (!isDirectory(directory)) {
      throw new UserError(`The task's directory, ${directory}, does not exist.`);
    }
    if (
      confined &&
      extensionHost.extensions.some(isGuard) &&
      !isInside(canonicalPath(home), canonicalPath(directory))
    ) {
      throw new UserError(`An extension guards this session's tools, so a child's cwd must be inside ${home}.`);
    }
    return directory;
  }

  async #start(options: TaskOptions, plan: Plan, log: SessionManager): Promise<Task> {
    const { cwd, filesDir, worktree, models, skills, warnings } = plan;
    const structured = options.schema && new StructuredOutput(options.schema);
    const ownTools = [...(options.customTools ?? []), ...(structured ? [structured.tool] : [])];
    const session = await this.#createChild({ ...models, options, cwd, sessionManager: log, skills, ownTools });
    const missing = missingTools(
      options,
      session.getAllTools().map(({ name }) => name),
    );
    if (missing.length > 0) {
      warnings.push(`It runs without ${missing.join(", ")}, which this session does not offer it.`);
    }

    const spending = new UsageTracker((usage) => {
      const { provider, id } = session.model ?? models.model;
      this.#parent.sessionManager.appendUsage("task", provider, id, usage, options.name);
    });
    log.onAppend((entry) => spending.count(entry));
    const leaveWorktree = async (warn: (message: string) => void): Promise<WorktreeChanges | undefined> =>
      worktree?.leave(warn);
    return new ChildTask({ session, log, cwd, filesDir, spending, structured, warnings, leaveWorktree });
  }
}

/** Whether it is an extension of the user's that vets tool calls, or stands in for a built-in tool. */
function isGuard({ bundled, handlers, tools }: Extension): boolean {
  return !bundled && (Boolean(handlers.tool_call?.length) || DEFAULT_TOOL_NAMES.some((name) => tools.has(name)));
}
