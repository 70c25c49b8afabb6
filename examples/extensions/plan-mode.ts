// /plan, Ctrl+Alt+P or --plan: the model may look but not touch until you turn it off again.

import type { ExtensionAPI, ExtensionContext } from "atomic-agent/plugin";

const ENTRY_TYPE = "plan-mode";
const READ_ONLY_TOOLS = new Set(["read", "find", "search", "grep", "ls", "ask_user_question"]);
const PLANNING = "Plan mode is on. Study the code, change nothing, and answer with a numbered plan.";

export default function planMode(pi: ExtensionAPI): void {
  let planning = false;

  function show(ctx: ExtensionContext): void {
    ctx.ui.setStatus("plan", planning ? ctx.ui.theme.fg("warning", "planning") : undefined);
  }

  function toggle(ctx: ExtensionContext): void {
    planning = !planning;
    pi.appendEntry(ENTRY_TYPE, planning);
    const content = planning ? PLANNING : "Plan mode is off. Every tool works again.";
    pi.sendMessage({ customType: ENTRY_TYPE, content, display: true });
    show(ctx);
  }

  /** The state is in the session, so it follows a resume or a move in the tree. */
  function restore(ctx: ExtensionContext): void {
    const entries = ctx.sessionManager.getBranch().filter((entry) => entry.type === "custom");
    planning = entries.findLast((entry) => entry.customType === ENTRY_TYPE)?.data === true;
    show(ctx);
  }

  pi.registerFlag("plan", { type: "boolean", description: "Start in plan mode" });
  pi.registerCommand("plan", { description: "Turn plan mode on or off", handler: (_args, ctx) => toggle(ctx) });
  pi.registerShortcut("ctrl+alt+p", { description: "Turn plan mode on or off", handler: toggle });

  pi.on("session_tree", (_event, ctx) => restore(ctx));
  pi.on("session_start", ({ reason }, ctx) => {
    restore(ctx);
    if (reason === "startup" && pi.getFlag("plan") && !planning) toggle(ctx);
  });

  // Blocking, where setActiveTools would change the tool list, keeps the provider's prompt cache.
  pi.on("tool_call", ({ toolName }) =>
    planning && !READ_ONLY_TOOLS.has(toolName) ? { block: true, reason: PLANNING } : undefined,
  );
}
