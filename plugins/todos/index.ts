// The `todo` tool's tasks as one live checklist above the editor. It is a projection of the session's branch.

import type { AgentMessage, ExtensionAPI, ExtensionContext } from "atomic-agent/plugin";
import type { Checklist } from "./checklist.ts";

const TOOL = "todo";

export default function todos(pi: ExtensionAPI): void {
  if (pi.child) return;
  let checklist: Checklist | undefined;

  const follow = async (message: AgentMessage, ctx: ExtensionContext): Promise<void> => {
    if (message.role === "user") checklist?.clearIfFinished();
    if (!isResult(message) || ctx.mode !== "tui") return;
    const shown = checklist ?? new (await import("./checklist.ts")).Checklist();
    if (!checklist) {
      ctx.ui.setWidget("todos", (_tui, theme) => ({ render: (width) => shown.render(width, theme) }), {
        editorOnly: true,
      });
    }
    checklist = shown;
    shown.record(message.details);
    ctx.ui.requestRender();
  };

  const rebuild = async (_event: unknown, ctx: ExtensionContext): Promise<void> => {
    if (ctx.mode !== "tui") return;
    checklist = undefined;
    ctx.ui.setWidget("todos");
    for (const entry of ctx.sessionManager.getBranch()) {
      if (entry.type === "message" && (checklist || isResult(entry.message))) await follow(entry.message, ctx);
    }
  };

  pi.on("session_start", rebuild);
  pi.on("session_tree", rebuild);
  pi.on("message_end", ({ message }, ctx) => follow(message, ctx));
}

function isResult(message: AgentMessage): message is AgentMessage & { role: "toolResult" } {
  return message.role === "toolResult" && message.toolName === TOOL;
}
