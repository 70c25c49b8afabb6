// What the `subagent` tool does.

import { parseArguments, plural } from "atomic-agent/internal";
import { type ExtensionToolContext, type ToolInput, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { Agent } from "./definitions/agent.ts";
import { AgentCatalog } from "./definitions/catalog.ts";
import type { SubagentManager } from "./manager.ts";
import { reserveOutputs } from "./output-files.ts";
import { reportsOf, statusLine } from "./reports.ts";
import { LaunchRequest } from "./requests.ts";

const Arguments = LaunchRequest.extend({
  action: z.enum(["list", "get", "status", "wait", "pause", "quit", "resume"]).optional(),
  id: z.string().optional(),
  message: z.string().optional(),
  budgetMs: z.number().nonnegative().default(30_000),
});

interface Call {
  ctx: ExtensionToolContext;
  manager: SubagentManager;
  signal: AbortSignal;
}

export async function perform(input: ToolInput, call: Call): Promise<string> {
  const { ctx, manager } = call;
  const { action, id, message, budgetMs, ...request } = parseArguments("subagent", Arguments, input);
  const named = (): string => {
    if (!id) throw new UserError(`The action ${action} needs the id of a child.`);
    return id;
  };
  switch (action) {
    case undefined: {
      const launch = await manager.plan(request, ctx);
      const outputs = launch.assignments.flatMap(({ turn, isOutputNamed }) => (isOutputNamed && turn.output) || []);
      await reserveOutputs(outputs, ctx);
      const children = manager.launch(launch, ctx);
      const ids = children.map((child) => `${child.id} (${child.agent})`).join(", ");
      return `Started ${plural(children.length, "child", "children")}: ${ids}. A message will bring the reports.`;
    }
    case "list":
      return listAgents(new AgentCatalog(manager.pi));
    case "get":
      return describeAgent(new AgentCatalog(manager.pi).get(request.agent ?? ""));
    case "status":
      return (id ? [manager.find(id)] : manager.children).map(statusLine).join("\n") || "No child has been started.";
    case "wait":
      return wait(id, budgetMs, call);
    case "pause":
    case "quit": {
      const child = manager.find(named());
      child.reported = true;
      await child.stop(action === "pause" ? "paused" : "cancelled");
      return reportsOf([child]);
    }
    case "resume":
      await manager.resume(manager.find(named()), message, ctx);
      return `${id} is running. A message will bring its report.`;
  }
}

const NAME_WIDTH = 26;

export function listAgents({ agents, problems }: AgentCatalog): string {
  const lines = agents.map(
    ({ name, scope, description }) =>
      `${name.padEnd(NAME_WIDTH)}  ${description}${scope === "builtin" ? "" : ` (${scope})`}`,
  );
  return [...lines, ...problems].join("\n") || "There are no agents.";
}

export function describeAgent({ systemPrompt, ...config }: Agent): string {
  const lines = Object.entries(config).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}`));
  return [...lines, "", systemPrompt].join("\n");
}

async function wait(id: string | undefined, budgetMs: number, { manager, ctx, signal }: Call): Promise<string> {
  const children = id ? [manager.find(id)] : manager.children.filter(({ reported }) => !reported);
  if (children.length === 0) return "No child is running, and every report has been delivered.";
  await manager.wait(children, budgetMs, () => signal.aborted || ctx.hasPendingMessages());
  const { busy = [], done = [] } = Object.groupBy(children, (child) => (child.busy ? "busy" : "done"));
  const pending =
    busy.length > 0 && ["Still running; a message will bring the reports:", ...busy.map(statusLine)].join("\n");
  return [reportsOf(done), pending].filter(Boolean).join("\n\n");
}
