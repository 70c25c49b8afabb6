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
import { AgentCatalog } from "./definitions/catalog.ts";
import type { SubagentManager } from "./manager.ts";
import { rowOf, statusLine } from "./reports.ts";
import type { Subagent } from "./subagent.ts";

const FORK_FLAG = /^--fork\s+|\s+--fork$|(?<=^\S+)\s+--fork(?=\s)/;

export function showAgents(pi: ExtensionAPI, name: string, ctx: ExtensionContext): void {
  const catalog = new AgentCatalog(pi);
  ctx.ui.notify(name.trim() ? describeAgent(catalog.get(name)) : listAgents(catalog));
}

export async function runAgent(manager: SubagentManager, line: string, ctx: ExtensionContext): Promise<void> {
  const context = FORK_FLAG.test(line.trim()) ? "fork" : undefined;
  const [, agent, given] = /^(\S+)\s*(.*)$/s.exec(line.trim().replace(FORK_FLAG, "")) ?? [];
  if (!agent) throw new UserError("Name an agent: /run <agent> [task] [--fork]. /agents lists them.");
  const task = given || (ctx.hasUI ? await ctx.ui.input(`What is ${agent} to do?`) : "");
  if (task !== undefined) manager.launch(await manager.plan({ agent, task, context }, ctx), ctx);
}

export async function showTasks(manager: SubagentManager, id: string, ctx: ExtensionContext): Promise<void> {
  const { ui } = ctx;
  if (manager.children.length === 0)
    return ctx.ui.notify("No subagent has been started in this session. /run starts one.");
  if (ctx.mode !== "tui") return ctx.ui.notify(manager.children.map(statusLine).join("\n"));
  if (id.trim()) return attach(manager.find(id), ctx);
  const board = {
    title: () => `Subagents · ${plural(manager.busy.length, "child", "children")} at work`,
    rows: () => manager.children.map(rowOf),
    actions: { p: "pause", r: "resume", q: "quit" },
  };
  let choice = await showBoard(ui, board);
  while (choice?.rowId) {
    const child = manager.find(choice.rowId);
    await act(choice.action, child, manager, ctx).catch((error) => ui.notify(messageOf(error), "warning"));
    choice = await showBoard(ui, { ...board, selected: child.id });
  }
}

async function act(action: string, child: Subagent, manager: SubagentManager, ctx: ExtensionContext): Promise<void> {
  if (action === "open") return attach(child, ctx);
  if (action === "pause") return child.stop("paused");
  if (action === "resume") {
    const message = await ctx.ui.input(`What is ${child.agent} to do next?`, "Leave it empty to go on as before");
    if (message !== undefined) await manager.resume(child, message.trim() || undefined, ctx);
  } else if (
    await ctx.ui.confirm(`Quit ${child.agent} ${child.id}?`, "It cannot be resumed afterwards.", { initial: false })
  ) {
    await child.stop("cancelled");
  }
}

function attach(child: Subagent, { ui }: ExtensionContext): Promise<void> {
  return attachToTask(ui, { title: child.agent, task: () => child.task, record: child.record });
}
