// Workflows in a session: the `workflow` tool, /workflow, /workflows and F2. All but their names loads on first use.

import { type Contributions, type ExtensionAPI, type ExtensionContext, textResult } from "atomic-agent/plugin";
import * as z from "zod";
import { NOTICE_TYPE, renderNotice } from "./chat/cards.ts";
import type { Chat } from "./chat/commands.ts";
import { DESCRIPTION, PARAMETERS } from "./chat/declaration.ts";
import type { SessionRuns } from "./chat/session-runs.ts";

export const contributes: Contributions = {
  resources: ["workflows"],
  subcommands: {
    workflow: {
      usage: "<verb>",
      summary: "Run and manage durable workflows",
      verbs: ["list", "inputs", "run", "status", "resume", "answer", "pause", "quit"],
      run: async (args, ctx) => (await import("./terminal/workflow-command.ts")).run(args, ctx),
    },
    worker: {
      usage: "start --db <url>",
      summary: "Run a worker for a workflow pool",
      verbs: ["start"],
      run: async (args, ctx) => (await import("./terminal/worker-command.ts")).run(args, ctx),
    },
  },
};

export default function workflows(pi: ExtensionAPI): void {
  if (pi.child) return;
  pi.registerSettings("workflows", z.array(z.string()).default([]));
  let session: ExtensionContext | undefined;
  let opened: Promise<SessionRuns> | undefined;
  const commands = (): Promise<typeof import("./chat/commands.ts")> => import("./chat/commands.ts");
  const chatIn = async (ctx: ExtensionContext): Promise<Chat> => {
    opened ??= import("./chat/monitor.ts").then(({ trackRuns }) => trackRuns(pi, ctx));
    return { ctx, runs: await opened };
  };

  pi.registerTool({
    name: "workflow",
    label: "Workflow",
    kind: "delegate",
    description: DESCRIPTION,
    summary: "{action: list|get|run|status, workflow?, inputs?} Costly multi-agent runs, only if the user asks.",
    parameters: PARAMETERS,
    async execute(_id, input, signal, _onUpdate, ctx) {
      const { perform } = await import("./chat/actions.ts");
      return textResult(await perform(input, { ...(await chatIn(ctx)), signal }));
    },
  });
  pi.registerMessageRenderer(NOTICE_TYPE, renderNotice);
  pi.registerCommand("workflow", {
    description: "Run a workflow: <name> [key=value ...], or list, status, connect, answer, pause, resume, quit",
    getArgumentCompletions: async (prefix) =>
      session ? (await commands()).complete((await chatIn(session)).runs, prefix) : null,
    handler: async (line, ctx) => (await commands()).runCommand(await chatIn(ctx), line),
  });
  pi.registerCommand("workflows", {
    description: "Browse past and present workflow runs",
    handler: async (_line, ctx) => (await commands()).showHistory(await chatIn(ctx)),
  });
  pi.registerShortcut("f2", {
    description: "Show a workflow's stages",
    handler: async (ctx) => (await commands()).connect(await chatIn(ctx), ""),
  });
  pi.on("session_start", (_event, ctx) => {
    session = ctx;
  });
}
