// The stored session that the command line names, if it names one.

import { UserError } from "../../platform/errors.ts";
import { requireCwd } from "../../runtime/agent/session-runtime.ts";
import type { SessionManager } from "../../runtime/session/session-manager.ts";
import type { SessionStore } from "../../runtime/session/session-store.ts";
import type { Options } from "../options.ts";

/** The questions that only a terminal can ask. Undefined backs out. */
export interface SessionPrompts {
  /** Gives a session's file. */
  pickSession(store: SessionStore): Promise<string | undefined>;
  chooseForMissingCwd(missingCwd: string): Promise<"continue" | "fork" | undefined>;
}

/** The user backed out of starting. */
export class StartCancelled extends Error {}

export function namesStoredSession(options: Options): boolean {
  return (["continue", "resume", "session", "session-id", "fork", "import"] as const).some((name) => name in options);
}

export async function openNamedSession(
  options: Options,
  store: SessionStore,
  cwd: string,
  prompts?: SessionPrompts,
): Promise<SessionManager | undefined> {
  if (options.continue) return store.continueRecent();
  if (options.fork !== undefined) return store.fork(options.fork, options["session-id"]);
  if (options.import !== undefined) return store.import(options.import);
  if (options["session-id"] !== undefined) return store.openById(options["session-id"]);
  if (options.session !== undefined) return inExistingFolder(store.open(options.session), store, cwd, prompts);
  if (!options.resume) return undefined;

  if (!prompts) throw new UserError("--resume needs a terminal to show its list. Use --continue, or --session <id>.");
  const path = await prompts.pickSession(store);
  if (path === undefined) throw new StartCancelled();
  return inExistingFolder(store.resume(path), store, cwd, prompts);
}

async function inExistingFolder(
  log: SessionManager,
  store: SessionStore,
  cwd: string,
  prompts?: SessionPrompts,
): Promise<SessionManager> {
  try {
    return requireCwd(log);
  } catch (error) {
    const path = log.getSessionFile();
    if (!prompts || path === undefined) throw error;
    const choice = await prompts.chooseForMissingCwd(log.getCwd());
    if (choice === undefined) throw new StartCancelled();
    return choice === "fork" ? store.fork(path) : store.open(path, cwd);
  }
}
