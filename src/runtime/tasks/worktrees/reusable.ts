// A worktree that the user names, and that outlives its tasks. It is never reset, cleaned or removed.

import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { UserError } from "../../../platform/errors.ts";
import { withFileLock } from "../../../platform/file-lock.ts";
import { ancestorsOf, canonicalPath, isInside } from "../../../platform/paths.ts";
import { askGit, checkoutRoot, git } from "./git.ts";

interface WorktreeChoice {
  path: string;
  baseBranch?: string;
  /** Checked out in it, and made if it is new. Without one, its HEAD is detached. */
  branch?: string;
}

export class ReusableWorktree {
  /** The task's directory: where in the worktree the parent is in its checkout. */
  readonly cwd: string;
  readonly #root: string;
  readonly #path: string;
  readonly #base: string;
  readonly #branch: string | undefined;

  private constructor(root: string, cwd: string, { path, baseBranch = "HEAD", branch }: WorktreeChoice) {
    this.#root = root;
    this.#path = path;
    this.#base = baseBranch;
    this.#branch = branch;
    this.cwd = join(path, relative(root, canonicalPath(cwd)));
  }

  /** Checks that it can be used or made, and makes nothing. */
  static async plan(cwd: string, choice: WorktreeChoice): Promise<ReusableWorktree> {
    const root = await checkoutRoot(cwd);
    const path = realPathToBe(choice.path);
    if (isInside(root, path)) {
      throw new UserError(`The worktree ${path} is inside the checkout ${root}. Choose a folder outside it.`);
    }
    return new ReusableWorktree(root, cwd, { ...choice, path });
  }

  async enter(): Promise<void> {
    const repository = await repositoryOf(this.#root);
    await withFileLock(join(repository ?? this.#root, "atomic-worktrees"), async () => {
      if (!existsSync(this.#path) || readdirSync(this.#path).length === 0) return this.#make();
      if (existsSync(join(this.#path, ".git")) && (await repositoryOf(this.#path)) === repository) return;
      throw new UserError(`${this.#path} exists, and is not a worktree of ${this.#root}. Choose another folder.`);
    });
    mkdirSync(this.cwd, { recursive: true });
  }

  async leave(): Promise<undefined> {}

  async #make(): Promise<void> {
    const commit = await askGit(this.#root, "rev-parse", "--verify", "--end-of-options", `${this.#base}^{commit}`);
    if (!commit) throw new UserError(`${this.#root} has no branch "${this.#base}". Name another base branch.`);
    const branch = this.#branch;
    const exists = branch && (await askGit(this.#root, "rev-parse", "--verify", `refs/heads/${branch}`));
    const target = exists ? [this.#path, branch] : [...(branch ? ["-b", branch] : ["--detach"]), this.#path, commit];
    await git(this.#root, "worktree", "add", ...target);
  }
}

async function repositoryOf(checkout: string): Promise<string | undefined> {
  // Git 2.30 has no --path-format, so the answer may be relative.
  const folder = await askGit(checkout, "rev-parse", "--git-common-dir");
  return folder && canonicalPath(resolve(checkout, folder));
}

/** Follows the links of as much of a path as exists. */
function realPathToBe(path: string): string {
  const existing = ancestorsOf(path).find((ancestor) => existsSync(ancestor)) ?? path;
  return join(canonicalPath(existing), relative(existing, path));
}
