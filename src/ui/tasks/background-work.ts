// What subagents, workflows and jobs have in common: each is listed in /tasks, and ends with its session.

import type { ExtensionContext } from "../../runtime/extensions/api/context.ts";
import type { ExtensionAPI } from "../../runtime/extensions/api/extension-api.ts";
import type { WorkPanel } from "./panel.ts";
import type { WorkSource } from "./rows.ts";

export interface BackgroundWork extends WorkSource {
  /** What leaving the session would do to the work in progress, if there is any. */
  leavingWarning(): string | undefined;
  shutdown(): Promise<void> | void;
}

export function registerWork(pi: ExtensionAPI, work: BackgroundWork): void {
  const confirm = async (title: string, { mode, ui }: ExtensionContext): Promise<{ cancel: true } | undefined> => {
    const warning = mode === "tui" && work.leavingWarning();
    return warning && !(await ui.confirm(title, warning, { initial: false })) ? { cancel: true } : undefined;
  };
  pi.events.on("tasks:sources", (sources) => Array.isArray(sources) && sources.push(work));
  pi.on("session_before_switch", (_event, ctx) => confirm("Leave this session?", ctx));
  pi.on("session_before_fork", (_event, ctx) => confirm("Leave this session?", ctx));
  pi.on("session_before_reload", (_event, ctx) => confirm("Reload now?", ctx));
  pi.on("session_shutdown", () => work.shutdown());
}

/** Gives a function that shows the panel until all the work that it has been handed is over. */
export function panelWhileBusy(panel: WorkPanel): (ctx: ExtensionContext, work: Promise<unknown>) => Promise<void> {
  let shown = new AbortController();
  let pending = 0;
  return async (ctx, work) => {
    if (pending++ === 0) {
      shown = new AbortController();
      const { signal } = shown;
      void import("./panel.ts").then(({ showPanel }) => showPanel(ctx, panel, signal));
    }
    await Promise.allSettled([work]);
    if (--pending === 0) shown.abort();
  };
}
