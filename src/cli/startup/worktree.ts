// `--worktree [name]`: the session works in a checkout of its own, which is kept.

import { basename, dirname, join } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { checkoutRoot } from "../../runtime/tasks/worktrees/git.ts";
import { ReusableWorktree } from "../../runtime/tasks/worktrees/reusable.ts";

const NAME = /^\w[\w-]{0,63}(\.[\w-]+)*$/;

/** Makes the worktree if it is new. Gives its branch, and the folder in it that stands for `cwd`. */
export async function enterWorktree(cwd: string, written: string): Promise<{ cwd: string; branch: string }> {
  const name = written || `${new Date().toISOString().slice(0, 10)}-${crypto.randomUUID().slice(0, 4)}`;
  if (!NAME.test(name)) {
    throw new UserError(
      `--worktree takes a name of letters, digits, - and _, not "${name}". If that is your prompt, put -- before it.`,
    );
  }
  const root = await checkoutRoot(cwd);
  const branch = `atomic/${name}`;
  const path = join(dirname(root), `${basename(root)}.worktrees`, name);
  const worktree = await ReusableWorktree.plan(cwd, { path, branch });
  await worktree.enter();
  return { cwd: worktree.cwd, branch };
}
