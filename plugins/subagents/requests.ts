// From what the model or the user asks for to what the task runner is given.

import { join } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  readJsonFile,
  resolvePath,
  type TaskOptions,
  type TurnOptions,
  UserError,
} from "atomic-agent/plugin";
import * as z from "zod";
import type { Agent } from "./definitions/agent.ts";
import { AgentCatalog } from "./definitions/catalog.ts";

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
  /** Whether the caller named its output file, and not the agent's author. */
  isOutputNamed: boolean;
}

export interface Launch {
  assignments: SubagentTask[];
  concurrency: number;
}

export function planLaunch(pi: ExtensionAPI, request: LaunchRequest, { sessionManager }: ExtensionContext): Launch {
  const { tasks, concurrency, worktree, ...shared } = request;
  const config = pi.agentDirs.map((folder) => readJsonFile(join(folder, CONFIG_FILE), Config, { comments: true }));
  const limits = (config.find(Boolean) ?? Config.parse({})).parallel;
  const wanted = tasks?.length ? tasks : [{ count: 1 }];
  const total = wanted.reduce((sum, { count }) => sum + count, 0);
  if (total > limits.maxTasks) {
    throw new UserError(`That is ${total} tasks, and the limit is ${limits.maxTasks}. Ask for fewer at a time.`);
  }

  const catalog = new AgentCatalog(pi);
  const canFork = sessionManager.getBranch().some((entry) => entry.type === "message" && entry.message.role === "user");
  const patchDir = worktree ? join(pi.agentDir, "subagents", "patches") : undefined;
  const assignments = wanted.flatMap(({ count, ...own }) => {
    const { agent: name, task, context, cwd = ".", ...rest } = { ...shared, ...own };
    if (!name || !task?.trim()) throw new UserError("Give each child an agent and a task.");
    const agent = catalog.get(name);
    const resolved = {
      task,
      cwd: resolvePath(cwd, pi.cwd),
      context: context ?? (canFork ? agent.defaultContext : undefined),
    };
    return Array.from({ length: count }, () => assign(agent, { ...rest, ...resolved }, patchDir));
  });
  separateOutputs(assignments);
  return { assignments, concurrency: concurrency ?? limits.concurrency };
}

function assign(agent: Agent, choices: Choices & { task: string; cwd: string }, patchDir?: string): SubagentTask {
  const { task: prompt, cwd, context, group, outputMode, maxOutput } = choices;
  const id = crypto.randomUUID().slice(0, 8);
  const name = `${agent.name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-/, "")}-${id}`;
  const session: TaskOptions = {
    name,
    cwd,
    context,
    group,
    confined: true,
    supervised: true,
    worktree: patchDir ? { kind: "temporary", name, patchDir } : undefined,
    model: choices.model || agent.model,
    fallbackModels: agent.fallbackModels,
    thinkingLevel: agent.thinking,
    systemPrompt: agent.systemPrompt
      ? { mode: agent.systemPromptMode ?? "replace", text: agent.systemPrompt }
      : undefined,
    projectContext: agent.inheritProjectContext ?? false,
    listSkills: agent.inheritSkills ?? false,
    skills: choices.skill ?? agent.skills,
    tools: agent.tools,
    excludedTools: agent.disallowedTools,
    extensions: agent.extensions,
  };
  const file = choices.output ?? agent.output;
  const output = file ? resolvePath(file, cwd) : undefined;
  const turn = { reads: choices.reads ?? agent.defaultReads, output, outputMode, maxOutput };
  return { id, agent: agent.name, prompt, session, turn, isOutputNamed: Boolean(choices.output) };
}

/** Children that were given one file would overwrite each other's reports, so each gets its id in the name. */
function separateOutputs(assignments: readonly SubagentTask[]): void {
  for (const sharers of Map.groupBy(assignments, ({ turn }) => turn.output).values()) {
    if (sharers.length === 1) continue;
    for (const { id, turn } of sharers) turn.output = turn.output?.replace(/(\.\w+)?$/, `-${id}$&`);
  }
}
