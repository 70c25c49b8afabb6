import { homedir } from "node:os";
import { join } from "node:path";
import { isDirectory } from "atomic-agent/internal";
import type { ExtensionAPI } from "atomic-agent/plugin";

export interface AgentFolder {
  path: string;
  scope: "user" | "project";
  /** Other programs keep files here too, so one that is no agent is no mistake. */
  shared?: boolean;
}

/** The folders of agent files that exist, weakest first. */
export function agentFolders(pi: ExtensionAPI): AgentFolder[] {
  const shared = pi.isProjectTrusted() ? [".agents", ...(pi.cwd === homedir() ? [] : [".claude/agents"])] : [];
  const folders: AgentFolder[] = [
    ...pi.projectDirs.map((folder) => ({ path: join(folder, "agents"), scope: "project" }) as const),
    ...shared.map((name) => ({ path: join(pi.cwd, name), scope: "project", shared: true }) as const),
    ...pi.agentDirs.map((folder) => ({ path: join(folder, "agents"), scope: "user" }) as const),
  ];
  return folders.filter(({ path }) => isDirectory(path)).reverse();
}
