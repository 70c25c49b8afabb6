// `/agents`, `/tasks` and `/run`.

import {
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
import { statusLine } from "./reports.ts";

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
  const offered: WorkSource[] = [];
  manager.pi.events.emit("tasks:sources", offered);
  const others = offered.filter((source) => source !== manager);
  const sources = [manager, ...others];
  const rows = (): WorkRow[] => sources.flatMap((source) => source.rows());
  if (rows().length === 0) return ui.notify("No subagent, workflow or job is at work. /run starts a subagent.");
  if (ctx.mode !== "tui") {
    const lines = others.flatMap((source) => source.rows()).map((row) => `${row.id} ${row.detail}: ${row.name}`);
    return ui.notify([...manager.children.map(statusLine), ...lines].join("\n"));
  }
  if (id.trim()) return manager.act("open", id, ctx);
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
