// A worktree for one task. Its lasting form is a patch: it is saved as one, and can be made again from one.

import { existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { replaceFile } from "../../../platform/atomic-write.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { withFileLock } from "../../../platform/file-lock.ts";
import { canonicalPath, projectDir, projectDirsToRead } from "../../../platform/paths.ts";
import type { WorktreeChanges } from "../api.ts";
import { askGit, checkoutRoot, git } from "./git.ts";
import { unsavedWork, untrackedRepositories } from "./unsaved.ts";

const SAFE_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u;
const FILES_NAMED = 5;

interface Choice {
  name: string;
  patchDir: string;
}

export class TemporaryWorktree {
  /** The task's directory: where in the worktree the parent is in its checkout. */
  readonly cwd: string;
  readonly #root: string;
  readonly #home: string;
  readonly #path: string;
  readonly #branch: string;
  readonly #patchFile: string;
  /** Holds the commit that the patch applies to, and shows that the worktree is ours. */
  readonly #baseFile: string;

  private constructor(root: string, cwd: string, { name, patchDir }: Choice) {
    this.#root = root;
    this.#home = join(projectDir(root), "worktrees");
    this.#path = join(this.#home, name);
    this.#branch = `worktree-${name}`;
    this.#patchFile = join(patchDir, `${name}.patch`);
    this.#baseFile = join(patchDir, `${name}.base`);
    this.cwd = join(this.#path, relative(root, canonicalPath(cwd)));
  }

  /** Checks that it can be made, and makes nothing. */
  static async plan(cwd: string, choice: Choice): Promise<TemporaryWorktree> {
    if (!SAFE_NAME.test(choice.name)) {
      throw new UserError(`"${choice.name}" cannot name a worktree. Use letters, digits, "-" and "_".`);
    }
    const worktree = new TemporaryWorktree(await checkoutRoot(cwd), cwd, choice);
    if (!existsSync(worktree.#baseFile)) await worktree.#checkFreshStart();
    return worktree;
  }

  /** The first few files with uncommitted changes, which a new worktree would lack. */
  async uncommittedFiles(): Promise<string[]> {
    if (existsSync(this.#baseFile)) return [];
    const ours = projectDirsToRead(".").map((folder) => `:(exclude,glob)**/${folder}/**`);
    const status = await git(this.#root, "--no-optional-locks", "status", "--porcelain", "--", ".", ...ours);
    return status ? status.split("\n", FILES_NAMED).map((line) => line.slice(3)) : [];
  }

  /** Makes it, with the changes of its earlier life. One that a crash left behind is taken as it is. */
  async enter(): Promise<void> {
    const known = existsSync(this.#baseFile);
    if (known && (await this.#isCheckedOut())) return;
    if (!known) replaceFile(this.#baseFile, await git(this.#root, "rev-parse", "HEAD"));
    const base = await Bun.file(this.#baseFile).text();

    await this.#withRegistry(async () => {
      replaceFile(join(this.#home, ".gitignore"), "*\n");
      if (known) await askGit(this.#root, "worktree", "remove", "--force", this.#path);
      await git(this.#root, "worktree", "add", "--no-checkout", "-B", this.#branch, this.#path, base);
    });
    await git(this.#path, "checkout", "--quiet", "--force");
    if (existsSync(this.#patchFile)) await git(this.#path, "apply", "--index", "--whitespace=nowarn", this.#patchFile);
    mkdirSync(this.cwd, { recursive: true });
  }

  /** Saves its changes, committed or not, and removes it only if they are all of its work. */
  async leave(warn: (message: string) => void): Promise<WorktreeChanges | undefined> {
    const changes = await this.#save().catch((error) => {
      throw new UserError(`The changes in ${this.#path} could not be saved, so it is kept. ${messageOf(error)}`);
    });
    const unsaved = await unsavedWork(this.#path, this.#branch);
    if (unsaved.length > 0) {
      const named = unsaved.slice(0, FILES_NAMED).join(", ") + (unsaved.length > FILES_NAMED ? " and more" : "");
      warn(
        `The worktree ${this.#path} is kept, because a patch cannot hold ${named}. Take what you need, then remove it with git worktree remove --force.`,
      );
      return changes;
    }
    await this.#withRegistry(async () => {
      await git(this.#root, "worktree", "remove", "--force", this.#path);
      await askGit(this.#root, "branch", "--delete", "--force", this.#branch);
    });
    return changes;
  }

  async #checkFreshStart(): Promise<void> {
    if (!(await askGit(this.#root, "rev-parse", "--verify", "HEAD"))) {
      throw new UserError(`A worktree starts from a commit, and ${this.#root} has none. Commit first.`);
    }
    if (existsSync(this.#path) || (await askGit(this.#root, "rev-parse", "--verify", `refs/heads/${this.#branch}`))) {
      throw new UserError(`${this.#path} or the branch ${this.#branch} exists already. Choose another name.`);
    }
  }

  /** Without this check, git would climb from a broken worktree to the user's own checkout, and act on that. */
  async #isCheckedOut(): Promise<boolean> {
    if (!existsSync(join(this.#path, ".git"))) return false;
    return existsSync(resolve(this.#path, await git(this.#path, "rev-parse", "--git-path", "index")));
  }

  async #save(): Promise<WorktreeChanges | undefined> {
    if (!(await this.#isCheckedOut())) throw new UserError("It is no longer a git worktree.");
    const base = await Bun.file(this.#baseFile).text();
    const staged = `${this.#patchFile}.tmp`;
    const repositories = (await untrackedRepositories(this.#path)).map((folder) => `:(exclude,literal)${folder}`);
    await git(this.#path, "add", "--all", "--", ".", ...repositories);
    // The plumbing command, whose output no setting of the user's can change.
    await git(this.#path, "diff-index", "--cached", "--patch", "--binary", `--output=${staged}`, base);
    if (statSync(staged).size === 0) {
      for (const file of [staged, this.#patchFile]) rmSync(file, { force: true });
      return undefined;
    }
    renameSync(staged, this.#patchFile);
    const summary = await git(this.#path, "diff-index", "--cached", "--shortstat", base);
    return { patchFile: this.#patchFile, summary: summary.trim() };
  }

  /** Git's list of worktrees is not safe to change from two commands at once. */
  #withRegistry(work: () => Promise<void>): Promise<void> {
    return withFileLock(join(this.#home, ".registry"), work);
  }
}
