// `/agents`, `/tasks` and `/run`.

import { plural } from "atomic-agent/internal";
import {
  attachToTask,
  type ExtensionAPI,
  type ExtensionContext,
  messageOf,
  showBoard,
  UserError,
} from "atomic-agent/plugin";
import { describeAgent, listAgents } from "./actions.ts";
import type { Crew } from "./crew.ts";
import { AgentCatalog } from "./definitions/catalog.ts";
import { rowOf, statusLine } from "./reports.ts";
import type { Subagent } from "./subagent.ts";

const FORK_FLAG = /^--fork\s+|\s+--fork$|(?<=^\S+)\s+--fork(?=\s)/;

export function showAgents(pi: ExtensionAPI, name: string, ctx: ExtensionContext): void {
  const catalog = new AgentCatalog(pi);
  ctx.ui.notify(name.trim() ? describeAgent(catalog.get(name)) : listAgents(catalog));
}

export async function runAgent(crew: Crew, line: string, ctx: ExtensionContext): Promise<void> {
  const context = FORK_FLAG.test(line.trim()) ? "fork" : undefined;
  const [, agent, given] = /^(\S+)\s*(.*)$/s.exec(line.trim().replace(FORK_FLAG, "")) ?? [];
  if (!agent) throw new UserError("Name an agent: /run <agent> [task] [--fork]. /agents lists them.");
  const task = given || (ctx.hasUI ? await ctx.ui.input(`What is ${agent} to do?`) : "");
  if (task !== undefined) crew.launch(await crew.plan({ agent, task, context }, ctx), ctx);
}

export async function showTasks(crew: Crew, id: string, ctx: ExtensionContext): Promise<void> {
  const { ui } = ctx;
  if (crew.children.length === 0)
    return ctx.ui.notify("No subagent has been started in this session. /run starts one.");
  if (ctx.mode !== "tui") return ctx.ui.notify(crew.children.map(statusLine).join("\n"));
  if (id.trim()) return attach(crew.find(id), ctx);
  const board = {
    title: () => `Subagents · ${plural(crew.busy.length, "child", "children")} at work`,
    rows: () => crew.children.map(rowOf),
    actions: { p: "pause", r: "resume", q: "quit" },
  };
  let choice = await showBoard(ui, board);
  while (choice?.rowId) {
    const child = crew.find(choice.rowId);
    await act(choice.action, child, crew, ctx).catch((error) => ui.notify(messageOf(error), "warning"));
    choice = await showBoard(ui, { ...board, selected: child.id });
  }
}

async function act(action: string, child: Subagent, crew: Crew, ctx: ExtensionContext): Promise<void> {
  if (action === "open") return attach(child, ctx);
  if (action === "pause") return child.stop("paused");
  if (action === "resume") {
    const message = await ctx.ui.input(`What is ${child.agent} to do next?`, "Leave it empty to go on as before");
    if (message !== undefined) await crew.resume(child, message.trim() || undefined, ctx);
  } else if (
    await ctx.ui.confirm(`Quit ${child.agent} ${child.id}?`, "It cannot be resumed afterwards.", { initial: false })
  ) {
    await child.stop("cancelled");
  }
}

function attach(child: Subagent, { ui }: ExtensionContext): Promise<void> {
  return attachToTask(ui, { title: child.agent, task: () => child.task, record: child.record });
}
