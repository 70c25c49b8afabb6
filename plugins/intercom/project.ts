import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { ancestorsOf } from "atomic-agent/internal";
import { canonicalPath, readTextFile } from "atomic-agent/plugin";

/** The repository that a directory belongs to, the same for all its worktrees; else the directory itself. */
export function projectOf(cwd: string): string {
  const directory = canonicalPath(cwd);
  // A repository of dotfiles would otherwise make one project of everything at home.
  for (const root of ancestorsOf(directory).filter((ancestor) => ancestor !== canonicalPath(homedir()))) {
    const git = statSync(join(root, ".git"), { throwIfNoEntry: false });
    if (git) return git.isFile() ? (mainCheckoutOf(root) ?? root) : root;
  }
  return directory;
}

function mainCheckoutOf(worktree: string): string | undefined {
  const marker = join(worktree, ".git");
  const target = /^gitdir: (.+)/.exec(readTextFile(marker) ?? "")?.[1];
  if (!target) return undefined;
  const gitDir = resolve(worktree, target);
  // Any folder can name a repository. It is a worktree only if the repository names it too.
  const [back, common] = ["gitdir", "commondir"].map((name) => readTextFile(join(gitDir, name))?.trim());
  if (!back || !common || canonicalPath(resolve(gitDir, back)) !== marker) return undefined;
  return dirname(canonicalPath(resolve(gitDir, common)));
}
