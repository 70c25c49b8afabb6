import { basename, dirname, join } from "node:path";
import { agentDirsToRead, CONFIG_DIR_NAME, isDirectory, projectDirsToRead, statusOf } from "../../platform/paths.ts";
import type { Contributions } from "../extensions/api/contributions.ts";
import { projectContextPaths } from "./context-files.ts";
import { findFile } from "./discovery/directory.ts";
import { projectSharedFolders } from "./discovery/roots.ts";
import { APPEND_SYSTEM_FILE, SYSTEM_FILE } from "./prompts/system-prompt-files.ts";
import { CORE_KINDS } from "./source-info.ts";

/** What a project would load if it were trusted. Nothing is opened to find out. */
export function filesNeedingTrust(
  cwd: string,
  agentDir: string,
  contributions: readonly Contributions[],
  { contextFiles = true } = {},
): string[] {
  const names = new Set(["settings.json", ...CORE_KINDS, ...contributions.flatMap(({ resources = [] }) => resources)]);
  const inFolders = projectDirsToRead(cwd)
    .filter(isDirectory)
    .flatMap((folder) => [
      ...names.values().map((name) => join(folder, name)),
      ...[SYSTEM_FILE, APPEND_SYSTEM_FILE].flatMap((name) => findFile(join(folder, name)) ?? []),
    ]);
  return [
    ...inFolders.filter((path) => statusOf(path)),
    ...new Set(contributions.flatMap(({ projectFiles = [] }) => projectFiles).flatMap((file) => matchesOf(file, cwd))),
    ...projectSharedFolders(cwd, "skills"),
    ...projectSharedFolders(cwd, "prompts"),
    ...(contextFiles ? projectContextPaths(cwd, agentDirsToRead(agentDir)) : []),
  ];
}

/** The last part of `pattern` may be a glob. */
function matchesOf(pattern: string, cwd: string): string[] {
  const [first, ...rest] = pattern.split("/");
  const paths =
    first === CONFIG_DIR_NAME ? projectDirsToRead(cwd).map((dir) => join(dir, ...rest)) : [join(cwd, pattern)];
  if (!/[*?[{]/.test(pattern)) return paths.filter((path) => statusOf(path));
  const glob = new Bun.Glob(basename(pattern));
  const folders = paths.map((path) => dirname(path)).filter(isDirectory);
  return folders.flatMap((folder) => [...glob.scanSync({ cwd: folder, absolute: true, onlyFiles: false })]);
}
