import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { ancestorsOf, canonicalPath, isInside } from "../../platform/paths.ts";
import { readTextFile } from "../../platform/text-file.ts";
import type { DiagnosticCollector } from "./diagnostic-collector.ts";
import { findFile } from "./discovery/directory.ts";
import type { ResourceRoots } from "./discovery/roots.ts";
import { readPromptFile } from "./prompts/prompt-file.ts";

/** A folder gives only the first of these that it has. */
const NAMES = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];

export interface ContextFile {
  path: string;
  content: string;
}

/** The user's instructions, then the project's from the outermost folder inward, so that the nearest come last. */
export function loadContextFiles(roots: ResourceRoots, problems: DiagnosticCollector): ContextFile[] {
  const { cwd, agentDirs, trusted } = roots;
  const [own] = agentDirs.flatMap(contextFilesIn);
  const paths = [own ?? [], trusted ? projectContextPaths(cwd, agentDirs) : []].flat();
  const files = paths.flatMap((path) => {
    const content = problems.attempt(path, () => readPromptFile(path))?.trim();
    return content ? [{ path, content }] : [];
  });
  // Two folders may hold copies of one file.
  return files.filter((file) => files.findLast(({ content }) => content === file.content) === file);
}

export function projectContextPaths(cwd: string, agentDirs: readonly string[]): string[] {
  const ancestors = ancestorsOf(cwd);
  const otherCheckouts = ancestors.flatMap(checkoutAround);
  const folders = ancestors.filter((folder) => !agentDirs.includes(folder) && !otherCheckouts.includes(folder));
  return folders.toReversed().flatMap(contextFilesIn);
}

/** If `folder` is a worktree inside its own repository, the folders of that other checkout, whose files are another branch's. */
function checkoutAround(folder: string): string[] {
  const marker = findFile(join(folder, ".git"));
  const common = marker && /^gitdir: (.*)[\\/]\.git[\\/]worktrees[\\/]/.exec(readTextFile(marker) ?? "")?.[1];
  if (!common) return [];
  const repository = canonicalPath(resolve(folder, common));
  return ancestorsOf(dirname(folder)).filter((above) => isInside(repository, canonicalPath(above)));
}

/** The shared instructions, then the personal ones. The home folder's `.claude` is the user's, not a project's. */
export function contextFilesIn(folder: string): string[] {
  const names = folder === homedir() ? NAMES : [...NAMES, join(".claude", "CLAUDE.md")];
  const find = (name: string): string | never[] => findFile(join(folder, name)) ?? [];
  return [...names.flatMap(find).slice(0, 1), find("CLAUDE.local.md")].flat();
}
