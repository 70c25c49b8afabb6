// A checkout's files as they are on disk, taken without touching them, its index or its branches.

import { cpSync, existsSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "../../../platform/environment.ts";
import { git, listFiles } from "./git.ts";

const AUTHOR = ["-c", "user.name=atomic", "-c", "user.email=atomic@localhost"];
/** These settings would refuse a file with mixed line endings, or one outside a sparse checkout. */
const ANY_FILE = ["-c", "core.safecrlf=false", "-c", "core.sparseCheckout=false"];
const PATHS_ON_STDIN = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Whether the model is denied the file at an absolute path. */
export type IsHidden = (path: string) => boolean;

/**
 * A commit of every file that git does not ignore: HEAD if nothing is uncommitted, and else a child of HEAD. A hidden
 * file stays as HEAD has it, since `git show` would give it away.
 */
export async function commitWorkingTree(checkout: string, isHidden: IsHidden = () => false): Promise<string> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "atomic-index-"));
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  const index = await indexOf(checkout);
  // Git goes by the index's own time to notice a file that changed in the second that it was staged.
  if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });

  const unwatched = await unwatchedFiles(checkout);
  for (const unmark of unwatched.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    await git(checkout, ["update-index", unmark, "-z", "--stdin"], { env, input: unwatched.join("\0") });
  }
  await stageAll(checkout, isHidden, env);
  const input = (await listFiles(checkout, "--cached")).filter((path) => isHidden(join(checkout, path))).join("\0");
  if (input) await git(checkout, ["--literal-pathspecs", "reset", "--quiet", ...PATHS_ON_STDIN], { env, input });

  const tree = await git(checkout, ["write-tree"], { env });
  if (tree === (await git(checkout, ["rev-parse", "HEAD^{tree}"]))) return git(checkout, ["rev-parse", "HEAD"]);
  return git(checkout, [...AUTHOR, "commit-tree", "-p", "HEAD", "-m", "Uncommitted work in the main checkout", tree]);
}

/** It leaves out new files that are hidden, and repositories that git does not track, which it lists as folders. */
export async function stageAll(checkout: string, isHidden: IsHidden = () => false, env?: Environment): Promise<void> {
  const untracked = await listFiles(checkout, "--others", "--exclude-standard");
  const excluded = untracked.filter((path) => path.endsWith("/") || isHidden(join(checkout, path)));
  const input = [".", ...excluded.map((path) => `:(exclude,literal)${path}`)].join("\0");
  await git(checkout, [...ANY_FILE, "add", "--all", ...PATHS_ON_STDIN], { env, input });
}

export async function indexOf(checkout: string): Promise<string> {
  return resolve(checkout, await git(checkout, ["rev-parse", "--git-path", "index"]));
}

/** Git stages no change to a file that is marked assume-unchanged or skip-worktree. A sparse checkout's are absent. */
export async function unwatchedFiles(checkout: string): Promise<string[]> {
  const marked = (await listFiles(checkout, "-v")).filter((entry) => /^[a-zS] /.test(entry));
  return marked.map((entry) => entry.slice(2)).filter((path) => existsSync(join(checkout, path)));
}
