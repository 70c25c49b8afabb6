// Where sessions are kept, and the one that the command line names, if it names one.

import { UserError } from "../../platform/errors.ts";
import { getAgentDir, resolvePath } from "../../platform/paths.ts";
import { MissingCwdError, requireCwd } from "../../runtime/agent/session-runtime.ts";
import type { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { settingsWithSavedTrust } from "../../runtime/config/trust.ts";
import type { SessionManager } from "../../runtime/session/session-manager.ts";
import { SessionStore, type SessionStoreOptions } from "../../runtime/session/session-store.ts";
import { configuredSessionDir } from "../../sdk/create-session.ts";
import type { StartupPrompts } from "../../ui/app/startup-prompts.ts";
import { type Options, trustOverrideOf } from "../options.ts";

/** By option, else by environment, else by setting, else under the agent directory. */
export function storageOf(options: Options, cwd: string, settingsManager: SettingsManager): SessionStoreOptions {
  const given = options["session-dir"];
  const sessionDir =
    given === undefined ? configuredSessionDir({ cwd, settingsManager }) : resolvePath(given, process.cwd());
  return { cwd, agentDir: getAgentDir(), sessionDir, persist: !options["no-session"] };
}

/** A session must be found before its project is known, and so before anybody is asked. Only earlier trust counts. */
export function storeBeforeTrust(options: Options, cwd: string): SessionStore {
  const settings = settingsWithSavedTrust(cwd, getAgentDir(), trustOverrideOf(options));
  return new SessionStore(storageOf(options, cwd, settings));
}

export async function openNamedSession(
  options: Options,
  cwd: string,
  prompts?: StartupPrompts,
): Promise<SessionManager | undefined> {
  const store = (): SessionStore => storeBeforeTrust(options, cwd);
  if (options.continue) return store().continueRecent();
  if (options.fork !== undefined) return store().fork(options.fork, options["session-id"]);
  if (options.import !== undefined) return store().import(options.import);
  if (options["session-id"] !== undefined) return store().openById(options["session-id"]);
  try {
    if (options.session !== undefined) return requireCwd(store().open(options.session));
    if (!options.resume) return undefined;
    if (!prompts) throw new UserError("--resume needs a terminal to show its list. Use --continue, or --session <id>.");
    return requireCwd(store().resume(await prompts.pickSession(store())));
  } catch (error) {
    if (!prompts || !(error instanceof MissingCwdError) || !error.sessionFile) throw error;
    const choice = await prompts.chooseForMissingCwd(error.cwd);
    return choice === "fork" ? store().fork(error.sessionFile) : store().open(error.sessionFile, cwd);
  }
}
