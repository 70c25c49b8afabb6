import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { tryOr } from "./errors.ts";
import { ancestorsOf, canonicalPath } from "./paths.ts";
import { readTextFile } from "./text-file.ts";

export interface Checkout {
  /** The top of the working tree, or the directory itself if it is in none. */
  root: string;
  /** The same for all of a repository's worktrees. */
  main: string;
  /** For a linked worktree: its own folder in the repository, and the one that all worktrees share. */
  linked?: { gitDir: string; commonDir: string };
}

/** Where a directory is in its repository. It runs no git, so it is cheap enough for start-up. */
export function checkoutOf(cwd: string): Checkout {
  const directory = canonicalPath(cwd);
  // A repository of dotfiles would otherwise make one project of everything at home.
  for (const root of ancestorsOf(directory).filter((ancestor) => ancestor !== canonicalPath(homedir()))) {
    const git = tryOr(() => statSync(join(root, ".git"), { throwIfNoEntry: false }));
    if (git) return (git.isFile() && tryOr(() => linkedWorktree(root))) || { root, main: root };
  }
  return { root: directory, main: directory };
}

function linkedWorktree(root: string): Checkout | undefined {
  const marker = join(root, ".git");
  const target = /^gitdir: (.+)/.exec(readTextFile(marker) ?? "")?.[1];
  if (!target) return undefined;
  const gitDir = canonicalPath(resolve(root, target));
  // Any folder can name a repository. It is a worktree only if the repository names it too.
  const back = readTextFile(join(gitDir, "gitdir"))?.trim();
  if (!back || canonicalPath(resolve(gitDir, back)) !== marker || basename(dirname(gitDir)) !== "worktrees") return;
  const commonDir = dirname(dirname(gitDir));
  const main = /^\.(git|bare)$/.test(basename(commonDir)) ? dirname(commonDir) : commonDir;
  return { root, main, linked: { gitDir, commonDir } };
}
