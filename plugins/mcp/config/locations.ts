import { homedir } from "node:os";
import { join } from "node:path";
import type { ConfigDirs } from "atomic-agent/plugin";

const FILE_NAME = "mcp.json";

/** Every file that may list servers, weakest first. */
export function configFiles({ cwd, agentDirs, projectDirs }: ConfigDirs): string[] {
  const shared = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "mcp");
  const inFolders = (folders: readonly string[]): string[] => folders.toReversed().map(configFileIn);
  const project = projectDirs.length > 0 ? [join(cwd, `.${FILE_NAME}`), ...inFolders(projectDirs)] : [];
  return [configFileIn(shared), ...inFolders(agentDirs), ...project];
}

export function configFileIn(folder: string): string {
  return join(folder, FILE_NAME);
}
