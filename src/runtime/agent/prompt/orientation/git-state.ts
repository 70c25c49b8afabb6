import { relative, sep } from "node:path";
import { runGit } from "../../../../platform/git.ts";

export interface GitState {
  branch: string;
  /** Like `ignored`, relative to the working directory. */
  changed: string[];
  ignored: string[];
}

/** Undefined if git is missing, fails or is slow. */
export async function gitState(cwd: string, root: string, timeoutMs: number): Promise<GitState | undefined> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const config = await runGit(["config", "-z", "--show-scope", "--name-only", "--list"], { cwd, signal });
    const flags = ["--porcelain", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignored=matching"];
    const command = ["--no-optional-locks", ...withoutFilters(config.stdout), "status", ...flags];
    const status = await runGit([...command, "--untracked-files=normal", "--ignore-submodules=all"], { cwd, signal });
    if (config.code !== 0 || status.code !== 0) return undefined;
    const [heading = "", ...rows] = status.stdout.split("\0").filter(Boolean);
    const pathOf = (row: string): string => relative(cwd, `${root}/${row.slice(3)}`).replaceAll(sep, "/");
    return {
      branch: heading.replace(/^## (No commits yet on )?|\.\.\..*/g, ""),
      changed: rows.filter((row) => !row.startsWith("!!")).map(pathOf),
      ignored: rows.filter((row) => row.startsWith("!!")).map(pathOf),
    };
  } catch {
    return undefined;
  }
}

/** A repository's own configuration can name filters, which are programs that `git status` would run. */
function withoutFilters(config: string): string[] {
  const filters = [...config.matchAll(/(?:local|worktree)\0(filter\.[^\0]*)\.\w+\0/g)].map(([, filter = ""]) => filter);
  if (filters.some((filter) => filter.includes("="))) throw new Error("-c cannot name such a filter");
  const settings = filters.flatMap((filter) => [`${filter}.clean=`, `${filter}.process=`, `${filter}.required=false`]);
  return settings.flatMap((setting) => ["-c", setting]);
}
