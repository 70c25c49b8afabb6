import { join } from "node:path";
import { agentDirsToRead, projectDirsToRead } from "../../platform/paths.ts";
import { projectContextPaths } from "./context-files.ts";
import { findFile, isDirectory, statusOf } from "./discovery/directory.ts";
import { projectSharedSkills } from "./discovery/places.ts";
import { APPEND_SYSTEM_FILE, SYSTEM_FILE } from "./prompts/system-prompt-files.ts";
import { RESOURCE_KINDS } from "./source-info.ts";

/** With those that the bundled plugins read. */
const IN_PROJECT_FOLDER = ["settings.json", "mcp.json", "agents", ...RESOURCE_KINDS];

/** What a project would load if it were trusted. Nothing is opened to find out. */
export function gatedResources(cwd: string, agentDir: string, { contextFiles = true } = {}): string[] {
  const inFolders = projectDirsToRead(cwd)
    .filter(isDirectory)
    .flatMap((folder) => [
      ...IN_PROJECT_FOLDER.map((name) => join(folder, name)),
      ...[SYSTEM_FILE, APPEND_SYSTEM_FILE].flatMap((name) => findFile(join(folder, name)) ?? []),
    ]);
  return [
    ...[...inFolders, join(cwd, ".mcp.json")].filter((path) => statusOf(path)),
    ...sharedAgentFiles(cwd),
    ...projectSharedSkills(cwd),
    ...(contextFiles ? projectContextPaths(cwd, agentDirsToRead(agentDir)) : []),
  ];
}

/** Subagent definitions in the folder that several agents share. */
function sharedAgentFiles(cwd: string): string[] {
  const folder = join(cwd, ".agents");
  return isDirectory(folder)
    ? [...new Bun.Glob("*.md").scanSync({ cwd: folder, absolute: true, onlyFiles: false })]
    : [];
}
