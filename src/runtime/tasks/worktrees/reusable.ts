// A worktree that the user names, and that outlives its tasks. It is never reset, cleaned or removed.

import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { UserError } from "../../../platform/errors.ts";
import { withFileLock } from "../../../platform/file-lock.ts";
import { canonicalPath, isInside } from "../../../platform/paths.ts";
import { realPathOf } from "../../../tools/files/file-path.ts";
import { checkoutRoot, findCommit, git } from "./git.ts";
import { commitWorkingTree, type IsHidden } from "./snapshot.ts";

interface Choice {
  path: string;
  /** With neither this nor `branch`, a new worktree also gets the checkout's uncommitted changes. */
  baseBranch?: string;
  /** Checked out in it, and made if it is new. Without one, its HEAD is detached. */
  branch?: string;
}

export class ReusableWorktree {
  private constructor(
    private readonly root: string,
    private readonly choice: Choice,
    /** The task's directory: where in the worktree the parent is in its checkout. */
    readonly cwd: string,
  ) {}

  /** Checks that it can be used or made, and makes nothing. */
  static async plan(cwd: string, choice: Choice): Promise<ReusableWorktree> {
    const root = await checkoutRoot(cwd);
    const path = realPathOf(choice.path);
    if (isInside(root, path)) {
      throw new UserError(`The worktree ${path} is inside the checkout ${root}. Choose a folder outside it.`);
    }
    return new ReusableWorktree(root, { ...choice, path }, join(path, relative(root, canonicalPath(cwd))));
  }

  async enter(isHidden?: IsHidden): Promise<void> {
    const { path } = this.choice;
    const repository = await repositoryOf(this.root);
    await withFileLock(join(repository, "atomic-worktrees"), async () => {
      if (!existsSync(path) || readdirSync(path).length === 0) return this.make(isHidden);
      if (existsSync(join(path, ".git")) && (await repositoryOf(path)) === repository) return;
      throw new UserError(`${path} exists, and is not a worktree of ${this.root}. Choose another folder.`);
    });
    mkdirSync(this.cwd, { recursive: true });
  }

  async leave(): Promise<undefined> {}

  private async make(isHidden?: IsHidden): Promise<void> {
    const { path, baseBranch, branch } = this.choice;
    const base = baseBranch ?? "HEAD";
    const commit = await findCommit(this.root, base);
    if (!commit) throw new UserError(`${this.root} has no branch "${base}". Name another base branch.`);
    const snapshot = baseBranch || branch ? commit : await commitWorkingTree(this.root, isHidden);
    const exists = branch && (await findCommit(this.root, `refs/heads/${branch}`));
    const target = exists ? [path, branch] : [...(branch ? ["-b", branch] : ["--detach"]), path, snapshot];
    await git(this.root, ["worktree", "add", ...target]);
    // What is committed here may be pushed, so the user's unfinished work stays uncommitted.
    if (snapshot !== commit) await git(path, ["reset", "--quiet", commit]);
  }
}

async function repositoryOf(checkout: string): Promise<string> {
  // Git 2.30 has no --path-format, so the answer may be relative.
  return canonicalPath(resolve(checkout, await git(checkout, ["rev-parse", "--git-common-dir"])));
}
