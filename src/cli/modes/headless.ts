// What the modes without a screen share: a checked start and a clean end.

import { constants } from "node:os";
import { describeDiagnostic, UserError } from "../../platform/errors.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { Arguments } from "../arguments.ts";
import { reportDiagnostic, reportFailure } from "../process.ts";
import type { CreatedSession } from "../startup/session-factory.ts";
import { type Started, type StartOptions, start } from "../startup/start.ts";

/** How long extensions and tools have to wind down after a signal. */
export const SHUTDOWN_LIMIT_MS = 5_000;

export function startHeadless(args: Arguments, options?: StartOptions): Promise<Started> {
  return start(args, { ...options, admit });
}

/** Says what was left out, and refuses to go on without something that may be a guard. */
async function admit({ session, warnings }: CreatedSession): Promise<void> {
  const diagnostics = session.secrets.mask([...session.diagnostics, ...warnings]);
  for (const diagnostic of diagnostics) if (diagnostic.type === "warning") reportDiagnostic(diagnostic);
  const errors = diagnostics.filter(({ type }) => type === "error").map(describeDiagnostic);
  if (errors.length === 0) return;
  await session.dispose();
  throw new UserError(
    [...errors, "Not started, because the part that failed to load may be a guard on your tools."].join("\n"),
  );
}

export interface ShutdownTarget {
  sessions(): readonly AgentSession[];
  /** Resolves once all output has been taken. */
  flush(): Promise<void>;
}

/** Winds down on a signal, and at once on a second. An extension's stray error is reported; one of ours is fatal. */
export function handleSignals({ sessions, flush }: ShutdownTarget): void {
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
    await flush();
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
