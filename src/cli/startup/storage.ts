// Where sessions are kept: by option, else by environment, else by setting, else under the agent directory.

import { getAgentDir, resolvePath } from "../../platform/paths.ts";
import { settingsWithSavedTrust } from "../../runtime/config/trust.ts";
import { SessionStore, type SessionStoreOptions } from "../../runtime/session/session-store.ts";
import { configuredSessionDir } from "../../sdk/create-session.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import type { Options } from "../options.ts";
import { trustOverrideOf } from "./session-options.ts";

type Place = Pick<AgentSessionServices, "cwd" | "agentDir" | "settingsManager">;

export function storageOf(options: Options, place: Place): Omit<SessionStoreOptions, "cwd"> {
  const given = options["session-dir"];
  const sessionDir = given === undefined ? configuredSessionDir(place) : resolvePath(given, process.cwd());
  return { agentDir: place.agentDir, sessionDir, persist: !options["no-session"] };
}

/** A session must be found before its project is known, and so before anybody is asked. Only earlier trust counts. */
export async function storeBeforeTrust(options: Options, cwd: string): Promise<SessionStore> {
  const agentDir = getAgentDir();
  const settingsManager = settingsWithSavedTrust(cwd, agentDir, trustOverrideOf(options));
  return new SessionStore({ cwd, ...storageOf(options, { cwd, agentDir, settingsManager }) });
}
