import { join } from "node:path";
import { ancestorsOf } from "../../platform/paths.ts";
import { findFile } from "./discovery/directory.ts";
import type { Places } from "./discovery/places.ts";
import type { Problems } from "./problems.ts";
import { readPromptFile } from "./prompts/prompt-file.ts";

/** A folder gives only the first of these that it has. */
const NAMES = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];

export interface ContextFile {
  path: string;
  content: string;
}

/** The user's instructions, then the project's from the outermost folder inward, so that the nearest come last. */
export function loadContextFiles({ cwd, agentDirs, trusted }: Places, problems: Problems): ContextFile[] {
  const [own] = agentDirs.flatMap(contextFileIn);
  const paths = [own ?? [], trusted ? projectContextPaths(cwd, agentDirs) : []].flat();
  const files = paths.flatMap((path) => {
    const content = problems.attempt(path, () => readPromptFile(path))?.trim();
    return content ? [{ path, content }] : [];
  });
  // A worktree inside its repository has a copy of the repository's file.
  return files.filter((file) => files.findLast(({ content }) => content === file.content) === file);
}

export function projectContextPaths(cwd: string, agentDirs: readonly string[]): string[] {
  const folders = ancestorsOf(cwd).filter((folder) => !agentDirs.includes(folder));
  return folders.toReversed().flatMap(contextFileIn);
}

function contextFileIn(folder: string): string[] {
  return NAMES.flatMap((name) => findFile(join(folder, name)) ?? []).slice(0, 1);
}
