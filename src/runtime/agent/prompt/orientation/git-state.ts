import { relative, sep } from "node:path";
import { runProcess } from "../../../../platform/run-process.ts";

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
    const config = await runProcess(["git", "config", "-z", "--show-scope", "--name-only", "--list"], { cwd, signal });
    const flags = ["--porcelain", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignored=matching"];
    const command = ["git", "--no-optional-locks", ...withoutPrograms(config.stdout), "status", ...flags];
    const status = await runProcess([...command, "--untracked-files=normal", "--ignore-submodules=all"], {
      cwd,
      signal,
    });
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

/** A repository's own configuration can name programs that `git status` would run: a file monitor, and filters. */
function withoutPrograms(config: string): string[] {
  const filters = [...config.matchAll(/(?:local|worktree)\0(filter\.[^\0]*)\.\w+\0/g)].map(([, filter = ""]) => filter);
  if (filters.some((filter) => filter.includes("="))) throw new Error("-c cannot name such a filter");
  const settings = filters.flatMap((filter) => [`${filter}.clean=`, `${filter}.process=`, `${filter}.required=false`]);
  return ["core.fsmonitor=", ...settings].flatMap((setting) => ["-c", setting]);
}
