// What the modes without a screen share: how they pass on events, and a clean end.

import { constants } from "node:os";
import type { Diagnostic } from "../../platform/errors.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import { type SessionEvent, wireEvent } from "../../runtime/agent/events.ts";
import { reportFailure } from "../process.ts";
import { stdout } from "../stdout.ts";

/** How long extensions and tools have to wind down after a signal. */
export const SHUTDOWN_LIMIT_MS = 5_000;

/** Writes a session's events, and slows the session to the pace of the reader. */
export function forwardEvents(session: AgentSession): void {
  session.paceBy(() => stdout.backpressure());
  session.subscribe((event) => {
    // Each update holds all the output so far, so a reader who is behind loses nothing by missing one.
    if (event.type !== "tool_execution_update" || !stdout.backpressure()) stdout.writeRecord(wireEvent(event));
  });
}

/** What a person who sees only the answer should be told of an event, if anything. */
export function diagnosticOf(event: SessionEvent): Diagnostic | undefined {
  const warning = (message?: string): Diagnostic | undefined => (message ? { type: "warning", message } : undefined);
  switch (event.type) {
    case "auto_retry_start":
      return warning(
        `${event.errorMessage} Retry ${event.attempt} of ${event.maxAttempts} in ${Math.ceil(event.delayMs / 1000)} s.`,
      );
    case "model_fallback_start":
      return warning(`${event.from} failed, so atomic is switching to ${event.to}. ${event.reason}`);
    case "compaction_end":
      return warning(event.errorMessage ?? event.result?.warning);
    default:
      return event.type === "notice" ? event.notice : undefined;
  }
}

/** Winds down on a signal, and at once on a second. An extension's stray error is reported; one of ours is fatal. */
export function handleSignals(sessions: () => readonly AgentSession[]): void {
  let ending = false;
  const end = async (code: number): Promise<void> => {
    if (ending) process.exit(code);
    ending = true;
    // The mode sees its run stop, and may be the first to exit.
    process.on("exit", () => {
      process.exitCode = code;
    });
    setTimeout(() => process.exit(code), SHUTDOWN_LIMIT_MS);
    await Promise.allSettled(sessions().map((session) => session.dispose()));
    await stdout.flush();
    process.exit(code);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => void end(128 + constants.signals[signal]));
  }
  const onStray = (error: unknown): void => {
    if (!sessions().some((session) => session.extensionHost.reportStrayError(error))) void end(reportFailure(error));
  };
  process.on("uncaughtException", onStray).on("unhandledRejection", onStray);
}
