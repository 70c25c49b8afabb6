// `/agents`, `/tasks` and `/run`.

import {
  attachToTask,
  type ExtensionAPI,
  type ExtensionContext,
  messageOf,
  showBoard,
  UserError,
  type WorkRow,
  type WorkSource,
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

export async function showTasks(
  pi: ExtensionAPI,
  manager: SubagentManager,
  id: string,
  ctx: ExtensionContext,
): Promise<void> {
  const { ui } = ctx;
  const others: WorkSource[] = [];
  pi.events.emit("tasks:sources", others);
  const sources: WorkSource[] = [
    {
      canPause: true,
      rows: () => manager.children.map(rowOf),
      act: (action, rowId) => act(action, manager.find(rowId), manager, ctx),
    },
    ...others,
  ];
  const rows = (): WorkRow[] => sources.flatMap((source) => source.rows());
  if (rows().length === 0) return ui.notify("No subagent, workflow or job is at work. /run starts a subagent.");
  if (ctx.mode !== "tui") {
    const lines = others.flatMap((source) => source.rows()).map((row) => `${row.id} ${row.detail}: ${row.name}`);
    return ui.notify([...manager.children.map(statusLine), ...lines].join("\n"));
  }
  if (id.trim()) return attach(manager.find(id), ctx);
  const canPause = sources.some((source) => source.canPause && source.rows().length > 0);
  const board = {
    title: () => `Tasks · ${rows().filter(({ state }) => state === "running" || state === "asking").length} running`,
    rows,
    actions: { ...(canPause && { p: "pause", r: "resume" }), q: "quit" },
  };
  let choice = await showBoard(ui, board);
  while (choice?.rowId) {
    const { action, rowId } = choice;
    const source = sources.find((each) => each.rows().some((row) => row.id === rowId));
    await source?.act(action, rowId, ctx).catch((error) => ui.notify(messageOf(error), "warning"));
    choice = await showBoard(ui, { ...board, selected: rowId });
  }
}

async function act(action: string, child: Subagent, manager: SubagentManager, ctx: ExtensionContext): Promise<void> {
  if (action === "open") return attach(child, ctx);
  if (action === "pause") return child.stop("paused");
  if (action === "resume") {
    const message = await ctx.ui.input(`What should ${child.agent} do next?`, "Leave empty to continue its task");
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
