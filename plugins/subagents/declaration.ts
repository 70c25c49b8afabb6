// The `subagent` tool as the model is told of it. It names only the common arguments.

import type { JsonSchema } from "atomic-agent/plugin";

const ABOUT =
  "Hands work to child agents, each with its own context. Give agent and task, or tasks to run several at once. A task " +
  "must stand alone. It returns ids at once; the reports come later as a message, so go on working or end your turn.";

const string = { type: "string" };

export const PARAMETERS: JsonSchema = {
  type: "object",
  properties: {
    agent: string,
    task: string,
    tasks: {
      type: "array",
      items: { type: "object", properties: { agent: string, task: string, count: { type: "integer" } } },
    },
    context: { type: "string", enum: ["fresh", "fork"], description: "fork copies this conversation" },
    model: string,
    cwd: string,
    reads: { type: "array", items: string },
    output: { type: "string", description: "A new file for the report" },
    concurrency: { type: "integer" },
    worktree: { type: "boolean", description: "Isolate each child's edits; returns patches" },
    action: { type: "string", enum: ["list", "get", "status", "wait", "pause", "quit", "resume"] },
    id: string,
    budgetMs: { type: "integer", description: "For wait" },
    message: { type: "string", description: "For resume; steers a running child" },
  },
};

export function describeTool(agents: readonly string[]): { description: string; summary: string } {
  const list = `Agents: ${agents.join(", ")}`;
  const summary = `{agent, task} Hand a self-contained task to a child agent; its report comes later. ${list}`;
  return { description: `${ABOUT} More options: atomic://docs/subagents.md\n${list}`, summary };
}
