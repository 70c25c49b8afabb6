import { agentDirsToRead, getAgentDir, projectDirsToRead } from "../platform/paths.ts";
import { SettingsManager } from "../runtime/config/settings-manager.ts";
import { decideTrust, TrustStore } from "../runtime/config/trust.ts";
import type { Surroundings } from "../runtime/extensions/api/extension-api.ts";

export type Places = Pick<Surroundings, "cwd" | "agentDir" | "agentDirs" | "projectDirs">;

/** The folders that `pi` would name, for a subcommand, which has no session. `approve` overrules the saved trust. */
export async function findPlaces(approve?: boolean): Promise<Places> {
  const [cwd, agentDir] = [process.cwd(), getAgentDir()];
  const policy = SettingsManager.create(cwd, agentDir).values.defaultProjectTrust;
  const trusted = await decideTrust({ cwd, gated: [], store: new TrustStore(agentDir), policy, override: approve });
  return { cwd, agentDir, agentDirs: agentDirsToRead(agentDir), projectDirs: trusted ? projectDirsToRead(cwd) : [] };
}
