// The one runner behind subagents, workflow tasks and any extension's `ctx.tasks`.

import { UserError } from "../../platform/errors.ts";
import { canonicalPath, isDirectory, isInside, resolvePath } from "../../platform/paths.ts";
import { DEFAULT_TOOL_NAMES } from "../../tools/builtin-tools.ts";
import type { AgentSession } from "../agent/agent-session.ts";
import type { AnyToolDefinition } from "../extensions/api/tools.ts";
import type { Extension } from "../extensions/extension.ts";
import type { Skill } from "../resources/skills.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { Task, TaskOptions, Tasks, TurnOptions } from "./api.ts";
import { openChildLog, startingBranch } from "./child-log.ts";
import { ChildTask, type TaskPlan } from "./child-task.ts";
import { type ModelPlan, planModels } from "./model-plan.ts";
import { StructuredOutput } from "./structured-output.ts";
import { missingTools } from "./tool-choice.ts";
import { checkTurn } from "./turn-files.ts";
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
  /** The child adds to it. */
  changedFiles: Set<string>;
}

export class TaskRunner implements Tasks {
  constructor(
    private readonly parent: AgentSession,
    private readonly createChild: (spec: ChildSpec) => Promise<AgentSession>,
  ) {}

  async check(options: TaskOptions, turn: TurnOptions = {}): Promise<void> {
    const { filesDir } = await planTask(this.parent, options);
    startingBranch(this.parent.sessionManager, options);
    checkTurn(turn, filesDir);
  }

  async open(options: TaskOptions): Promise<Task> {
    const plan = await planTask(this.parent, options);
    const { cwd, worktree, models, skills, structured, warnings } = plan;
    const ownTools = [...(options.customTools ?? []), ...(structured ? [structured.tool] : [])];
    const isHidden = (path: string): boolean => this.parent.extensionHost.registry.hides(path);
    await worktree?.enter(isHidden, (warning) => warnings.push(warning));
    let sessionManager: SessionManager | undefined;
    try {
      sessionManager = openChildLog(this.parent.sessionManager, options, cwd);
      const changedFiles = new Set<string>();
      const session = await this.createChild({
        ...models,
        options,
        cwd,
        sessionManager,
        skills,
        ownTools,
        changedFiles,
      });
      const given = session.getAllTools().map(({ name }) => name);
      const missing = missingTools(options, given).join(", ");
      if (missing) warnings.push(`It runs without ${missing}, which this session does not offer it.`);
      return new ChildTask(session, plan, this.parent.sessionManager, changedFiles);
    } catch (error) {
      sessionManager?.close();
      await worktree?.leave(() => {});
      throw error;
    }
  }
}

async function planTask(parent: AgentSession, options: TaskOptions): Promise<TaskPlan> {
  const { name, schema, worktree: choice } = options;
  const origin = directoryOf(parent, options);
  const warnings: string[] = [];
  const models = planModels(parent, options, warnings);
  const skills = (options.skills ?? []).flatMap((wanted) => {
    const skill = parent.resourceLoader.current.skills.find((candidate) => candidate.name === wanted);
    if (!skill) warnings.push(`There is no skill "${wanted}", so the task runs without it.`);
    return skill ?? [];
  });
  const reusable = choice?.kind === "reusable" ? await ReusableWorktree.plan(origin, choice) : undefined;
  const worktree = choice?.kind === "temporary" ? await TemporaryWorktree.plan(origin, choice) : reusable;
  const place = { cwd: worktree?.cwd ?? origin, filesDir: reusable?.cwd ?? origin, worktree };
  return { name, ...place, models, skills, structured: schema && new StructuredOutput(schema), warnings };
}

function directoryOf({ cwd: home, extensionHost }: AgentSession, { cwd = ".", confined }: TaskOptions): string {
  const directory = resolvePath(cwd, home);
  if (!isDirectory(directory)) throw new UserError(`The task's directory, ${directory}, does not exist.`);
  if (confined && extensionHost.extensions.some(isGuard) && !isInside(canonicalPath(home), canonicalPath(directory))) {
    throw new UserError(`An extension guards this session's tools, so a child's cwd must be inside ${home}.`);
  }
  return directory;
}

/** Whether it is an extension of the user's that vets tool calls, or stands in for a built-in tool. */
function isGuard({ bundled, handlers, tools }: Extension): boolean {
  return !bundled && (Boolean(handlers.tool_call?.length) || DEFAULT_TOOL_NAMES.some((name) => tools.has(name)));
}
