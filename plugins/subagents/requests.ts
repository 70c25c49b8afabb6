// From what the model or the user asks for to what the task runner is given.

import { join } from "node:path";
import {
  type ExtensionAPI,
  readJsonFile,
  resolvePath,
  type TaskOptions,
  type TurnOptions,
  UserError,
} from "atomic-agent/plugin";
import * as z from "zod";
import type { Agent } from "./definitions/agent.ts";
import type { AgentCatalog } from "./definitions/catalog.ts";

const CONFIG_FILE = "extensions/subagent/config.json";
const Config = z.object({
  parallel: z
    .object({ maxTasks: z.int().positive().default(50), concurrency: z.int().positive().default(4) })
    .prefault({}),
});

/** `false` takes away what the agent's file gives by default. */
const names = z.union([
  z.array(z.string()),
  z.string().transform((name) => [name]),
  z.literal(false).transform(() => []),
]);

const Choices = z
  .object({
    agent: z.string(),
    task: z.string(),
    model: z.string(),
    context: z.enum(["fresh", "fork"]),
    cwd: z.string(),
    reads: names,
    output: z.union([z.string(), z.literal(false)]),
    outputMode: z.enum(["inline", "file-only"]),
    maxOutput: z.object({ bytes: z.int().positive(), lines: z.int().positive() }).partial(),
    skill: names,
    group: z.string(),
  })
  .partial();
type Choices = z.output<typeof Choices>;

export const LaunchRequest = Choices.extend({
  tasks: z.array(Choices.extend({ count: z.int().positive().default(1) })).optional(),
  concurrency: z.int().positive().optional(),
  worktree: z.boolean().optional(),
});
export type LaunchRequest = z.output<typeof LaunchRequest>;

export interface SubagentTask {
  id: string;
  agent: string;
  prompt: string;
  session: TaskOptions;
  turn: TurnOptions;
  /** The full path of its output file, if the caller named that, and not the agent's author. */
  namedOutput?: string;
}

export interface Launch {
  assignments: SubagentTask[];
  concurrency: number;
}

interface LaunchContext {
  catalog: AgentCatalog;
  /** Whether there is a conversation to fork. */
  canFork: boolean;
}

export function planLaunch(pi: ExtensionAPI, request: LaunchRequest, context: LaunchContext): Launch {
  const { tasks, concurrency, worktree, ...shared } = request;
  const config = pi.agentDirs.map((folder) => readJsonFile(join(folder, CONFIG_FILE), Config, { comments: true }));
  const limits = (config.find(Boolean) ?? Config.parse({})).parallel;
  const wanted = tasks?.length ? tasks : [{ count: 1 }];
  const total = wanted.reduce((sum, { count }) => sum + count, 0);
  if (total > limits.maxTasks) {
    throw new UserError(`That is ${total} tasks, and the limit is ${limits.maxTasks}. Ask for fewer at a time.`);
  }

  const patchDir = worktree ? join(pi.agentDir, "subagents", "patches") : undefined;
  const assignments = wanted.flatMap(({ count, ...own }) => {
    const choices = { ...shared, ...own, cwd: resolvePath(own.cwd ?? shared.cwd ?? ".", pi.cwd) };
    return Array.from({ length: count }, () => assign(choices, context, patchDir));
  });
  return { assignments: withOwnOutputs(assignments), concurrency: concurrency ?? limits.concurrency };
}

function assign(
  choices: Choices & { cwd: string },
  { catalog, canFork }: LaunchContext,
  patchDir: string | undefined,
): SubagentTask {
  if (!choices.agent || !choices.task?.trim()) throw new UserError("Give each child an agent and a task.");
  const agent = catalog.get(choices.agent);
  const id = crypto.randomUUID().slice(0, 8);
  const name = `${agent.name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-/, "")}-${id}`;
  const wantedOutput = choices.output ?? agent.output;
  const output = wantedOutput ? resolvePath(wantedOutput, choices.cwd) : undefined;
  return {
    id,
    agent: agent.name,
    prompt: choices.task,
    namedOutput: choices.output ? output : undefined,
    session: {
      ...sessionOf(agent),
      name,
      cwd: choices.cwd,
      confined: true,
      group: choices.group,
      model: choices.model || agent.model,
      context: choices.context ?? (canFork ? agent.defaultContext : undefined),
      skills: choices.skill ?? agent.skills,
      worktree: patchDir ? { kind: "temporary", name, patchDir } : undefined,
    },
    turn: {
      reads: choices.reads ?? agent.defaultReads,
      output,
      outputMode: choices.outputMode,
      maxOutput: choices.maxOutput,
    },
  };
}

function sessionOf(agent: Agent): Omit<TaskOptions, "name"> {
  return {
    systemPrompt: agent.systemPrompt
      ? { mode: agent.systemPromptMode ?? "replace", text: agent.systemPrompt }
      : undefined,
    projectContext: agent.inheritProjectContext ?? false,
    listSkills: agent.inheritSkills ?? false,
    tools: agent.tools,
    excludedTools: agent.disallowedTools,
    extensions: agent.extensions,
    fallbackModels: agent.fallbackModels,
    thinkingLevel: agent.thinking,
    supervised: true,
  };
}

/** Children that were given one file would overwrite each other's reports, so each gets its id in the name. */
function withOwnOutputs(assignments: SubagentTask[]): SubagentTask[] {
  const users = Map.groupBy(assignments, ({ turn }) => turn.output);
  return assignments.map((assignment) => {
    const { id, turn, namedOutput } = assignment;
    if (!turn.output || users.get(turn.output)?.length === 1) return assignment;
    const output = turn.output.replace(/(\.\w+)?$/, `-${id}$&`);
    return { ...assignment, turn: { ...turn, output }, namedOutput: namedOutput && output };
  });
}
