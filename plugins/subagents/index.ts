// Subagents: the `subagent` tool, and /agents, /tasks and /run. All but their names loads on first use.

import {
  type AutocompleteItem,
  type Contributions,
  type ExtensionAPI,
  messageOf,
  textResult,
} from "atomic-agent/plugin";
import { NOTICE_TYPE, renderCall, renderNotice } from "./cards.ts";
import { describeTool, PARAMETERS } from "./declaration.ts";
import { BUILTIN_AGENTS } from "./definitions/builtin.ts";
import { agentFolders } from "./definitions/folders.ts";
import type { SubagentManager } from "./manager.ts";

/** A user's agents are described to the model, since their names alone may not say what they are for. */
const DESCRIPTION_LENGTH = 160;

export const contributes: Contributions = { projectFiles: [".atomic/agents", ".agents/*.md", ".claude/agents"] };

export default function subagents(pi: ExtensionAPI): void {
  if (pi.child) return;
  let loaded: Promise<SubagentManager> | undefined;
  const commands = (): Promise<typeof import("./commands.ts")> => import("./commands.ts");
  const manager = (): Promise<SubagentManager> =>
    (loaded ??= import("./manager.ts").then(({ SubagentManager }) => new SubagentManager(pi)));
  let names = Object.keys(BUILTIN_AGENTS);

  const offerTool = (agents: readonly string[]): void =>
    pi.registerTool({
      name: "subagent",
      label: "Subagent",
      kind: "delegate",
      ...describeTool(agents),
      parameters: PARAMETERS,
      renderCall,
      async execute(_id, input, signal, _onUpdate, ctx) {
        const { perform } = await import("./actions.ts");
        return textResult(await perform(input, { ctx, signal, manager: await manager() }));
      },
    });

  const offerOwnAgents = async (): Promise<void> => {
    const { AgentCatalog } = await import("./definitions/catalog.ts");
    try {
      const { agents, problems } = new AgentCatalog(pi);
      for (const problem of problems) pi.warn(problem);
      names = agents.map(({ name }) => name);
      offerTool(
        agents.map(({ name, scope, description }) =>
          scope === "builtin" ? name : `${name} (${description.slice(0, DESCRIPTION_LENGTH)})`,
        ),
      );
    } catch (error) {
      pi.warn(messageOf(error));
    }
  };

  const getArgumentCompletions = (prefix: string): AutocompleteItem[] =>
    names.filter((name) => name.startsWith(prefix)).map((name) => ({ value: name, label: name }));

  offerTool(names);
  pi.registerMessageRenderer(NOTICE_TYPE, renderNotice);
  pi.registerCommand("agents", {
    description: "List the subagents, or show one",
    getArgumentCompletions,
    handler: async (name, ctx) => (await commands()).showAgents(pi, name, ctx),
  });
  pi.registerCommand("run", {
    description: "Start a subagent: <agent> [task] [--fork]",
    getArgumentCompletions,
    handler: async (line, ctx) => (await commands()).runAgent(await manager(), line, ctx),
  });
  pi.registerCommand("tasks", {
    description: "Watch, steer or stop this session's subagents, workflows and jobs",
    handler: async (id, ctx) => (await commands()).showTasks(await manager(), id, ctx),
  });
  pi.on("session_start", async () => {
    if (agentFolders(pi).length > 0 || pi.getSettings().subagents) await offerOwnAgents();
  });
}
