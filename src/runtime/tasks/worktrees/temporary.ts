// A worktree for one task. Its lasting form is a patch: it is saved as one, and can be made again from one.

import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { replaceFile } from "../../../platform/atomic-write.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { withFileLock } from "../../../platform/file-lock.ts";
import { canonicalPath, projectDir } from "../../../platform/paths.ts";
import { readTextFile } from "../../../platform/text-file.ts";
import type { WorktreeChanges } from "../api.ts";
import { checkoutRoot, findCommit, git } from "./git.ts";
import { commitWorkingTree, type IsHidden, indexOf, stageAll } from "./snapshot.ts";
import { unsavedWork } from "./unsaved.ts";

const SAFE_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u;
const FILES_NAMED = 5;

export class TemporaryWorktree {
  /** The task's directory: where in the worktree the parent is in its checkout. */
  readonly cwd: string;
  private readonly path: string;
  private readonly branch: string;
  private readonly patchFile: string;
  /** Holds the commit that the patch applies to, and shows that the worktree is ours. */
  private readonly baseFile: string;

  private constructor(
    private readonly root: string,
    cwd: string,
    name: string,
    patchDir: string,
  ) {
    this.path = join(projectDir(root), "worktrees", name);
    this.branch = `worktree-${name}`;
    this.patchFile = join(patchDir, `${name}.patch`);
    this.baseFile = join(patchDir, `${name}.base`);
    this.cwd = join(this.path, relative(root, canonicalPath(cwd)));
  }

  /** Checks that it can be made, and makes nothing. */
  static async plan(cwd: string, { name, patchDir }: { name: string; patchDir: string }): Promise<TemporaryWorktree> {
    if (!SAFE_NAME.test(name)) throw new UserError(`"${name}" cannot name a worktree. Use letters, digits, - and _.`);
    const worktree = new TemporaryWorktree(await checkoutRoot(cwd), cwd, name, patchDir);
    const { root, path, branch, baseFile } = worktree;
    if (existsSync(baseFile)) return worktree;
    if (!(await findCommit(root, "HEAD"))) {
      throw new UserError(`A worktree starts from a commit, and ${root} has none. Commit first.`);
    }
    if (existsSync(path) || (await findCommit(root, `refs/heads/${branch}`))) {
      throw new UserError(`${path} or the branch ${branch} exists already. Choose another name.`);
    }
    return worktree;
  }

  /** Makes it from the checkout's files as they are, plus its earlier changes. One that a crash left is used as it is. */
  async enter(isHidden: IsHidden, warn: (message: string) => void): Promise<void> {
    const earlier = readTextFile(this.baseFile);
    if (earlier && (await this.isCheckedOut())) return;
    const current = await commitWorkingTree(this.root, isHidden);
    if (!earlier) replaceFile(this.baseFile, current);
    await this.checkOut(current, "--3way").catch(async (error) => {
      if (!earlier) throw error;
      await this.checkOut(earlier, "--index").catch((cause) => {
        throw new UserError(`The task's earlier changes, in ${this.patchFile}, no longer apply. ${messageOf(cause)}`);
      });
      warn("Its earlier changes conflict with the checkout's, so it goes on from the files that it first had.");
    });
    mkdirSync(this.cwd, { recursive: true });
  }

  /** Saves its changes, committed or not, and removes it only if they are all of its work. */
  async leave(warn: (message: string) => void): Promise<WorktreeChanges | undefined> {
    const changes = await this.save().catch((error) => {
      throw new UserError(`The changes in ${this.path} could not be saved, so it is kept. ${messageOf(error)}`);
    });
    const unsaved = await unsavedWork(this.path, this.branch);
    const named = unsaved.slice(0, FILES_NAMED).join(", ") + (unsaved.length > FILES_NAMED ? " and more" : "");
    const remedy = "Take what you need, then remove it with git worktree remove --force.";
    if (named) warn(`The worktree ${this.path} is kept, because a patch cannot hold ${named}. ${remedy}`);
    else await this.remove();
    return changes;
  }

  private async checkOut(base: string, applyMode: "--3way" | "--index"): Promise<void> {
    const { root, path, patchFile } = this;
    await this.withRegistry(async () => {
      replaceFile(join(dirname(path), ".gitignore"), "*\n");
      await git(root, ["worktree", "remove", "--force", path]).catch(() => {});
      await git(root, ["worktree", "add", "--no-checkout", "-B", this.branch, path, base]);
    });
    // It gets its index last. Half made, it would pass for one that a crash left, and be saved over its own patch.
    const index = await indexOf(path);
    const env = { GIT_INDEX_FILE: `${index}.new` };
    await git(path, ["checkout", "--quiet", "--force"], { env });
    if (existsSync(patchFile)) await git(path, ["apply", applyMode, "--whitespace=nowarn", patchFile], { env });
    replaceFile(this.baseFile, base);
    renameSync(env.GIT_INDEX_FILE, index);
  }

  /** Without this check, git would climb from a broken worktree to the user's own checkout, and act on that. */
  private async isCheckedOut(): Promise<boolean> {
    return existsSync(join(this.path, ".git")) && existsSync(await indexOf(this.path));
  }

  private async save(): Promise<WorktreeChanges | undefined> {
    const { path, patchFile } = this;
    if (!(await this.isCheckedOut())) throw new UserError("It is no longer a git worktree.");
    await stageAll(path);
    // The plumbing command, whose output no setting of the user's can change.
    const diff = ["diff-index", "--cached", await Bun.file(this.baseFile).text()];
    const summary = (await git(path, [...diff, "--shortstat"])).trim();
    if (!summary) return void rmSync(patchFile, { force: true });
    await git(path, [...diff, "--patch", "--binary", `--output=${patchFile}.tmp`]);
    renameSync(`${patchFile}.tmp`, patchFile);
    return { patchFile, summary };
  }

  private remove(): Promise<void> {
    return this.withRegistry(async () => {
      await git(this.root, ["worktree", "remove", "--force", this.path]);
      await git(this.root, ["branch", "--delete", "--force", this.branch]).catch(() => {});
    });
  }

  /** Git's list of worktrees is not safe to change from two commands at once. */
  private withRegistry(work: () => Promise<void>): Promise<void> {
    return withFileLock(join(dirname(this.path), ".registry"), work);
  }
}
